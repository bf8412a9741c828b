package eval

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// Quote is a whole trial that says something of its task's content, and so must not outlast that task.
type Quote struct {
	// Position counts the report's trials from 0.
	Position int
	Task     string
	Trial    json.RawMessage
}

// contentFree are the members of a trial that quote nothing. One that is not known here is taken to quote.
var contentFree = []string{
	"verdict", "task", "link", "erased", "first_try", "right_tool", "right_arguments", "completed", "invalid_calls", "rounds", "requests", "usage", "latency_ms",
	"right_state", "denied_calls", "labels_refused", "write_counts", "user_use", "judge_use",
}

type members = map[string]json.RawMessage

// SplitQuotes returns a report as it reads once all its tasks are erased, and what that lacks. Unknown members are kept.
func SplitQuotes(report json.RawMessage) (rest json.RawMessage, quotes []Quote, err error) {
	position := -1
	rest, err = rewriteTrials(report, func(whole json.RawMessage) (json.RawMessage, error) {
		position++
		var trial members
		if err := json.Unmarshal(whole, &trial); err != nil {
			return nil, notAReport(err)
		}
		size, task := len(trial), ""
		_ = json.Unmarshal(trial["task"], &task) // a trial that never began has none
		maps.DeleteFunc(trial, func(name string, _ json.RawMessage) bool { return !slices.Contains(contentFree, name) })
		if task == "" || len(trial) == size {
			return whole, nil
		}
		quotes, trial["erased"] = append(quotes, Quote{position, task, whole}), jsonx.Must(true)
		return jsonx.Marshal(trial)
	})
	return rest, quotes, err
}

// JoinQuotes puts back those that are left. They are in the order of their positions.
func JoinQuotes(rest json.RawMessage, quotes []Quote) (json.RawMessage, error) {
	position := -1
	return rewriteTrials(rest, func(trial json.RawMessage) (json.RawMessage, error) {
		if position++; len(quotes) > 0 && quotes[0].Position == position {
			trial, quotes = quotes[0].Trial, quotes[1:]
		}
		return trial, nil
	})
}

type rewrite func(json.RawMessage) (json.RawMessage, error)

func rewriteTrials(report json.RawMessage, trial rewrite) (json.RawMessage, error) {
	return eachOf("models", eachOf("cases", eachOf("trials", trial)))(report)
}

// eachOf rewrites the items of an object's list.
func eachOf(list string, item rewrite) rewrite {
	return func(value json.RawMessage) (_ json.RawMessage, err error) {
		var object members
		var items []json.RawMessage
		if json.Unmarshal(value, &object) != nil || json.Unmarshal(object[list], &items) != nil {
			return nil, notAReport(errors.New("the list " + list + " is missing"))
		}
		for i := range items {
			if items[i], err = item(items[i]); err != nil {
				return nil, err
			}
		}
		object[list] = jsonx.Must(items)
		return jsonx.Marshal(object)
	}
}
