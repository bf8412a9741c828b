package query

import (
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/sensitive"
	"callyard.dev/callyard/orchestration/internal/call"
)

// secrets say which values of a request are sensitive.
type secrets struct {
	// names are sensitive everywhere, and inFacts only in what was looked up.
	names, inFacts []string
	// arguments are all those whose values the request may quote.
	arguments []json.RawMessage
}

// mask hides each sensitive member, and its value wherever else it stands. The summary is made anew, since a value that it has cut would not be found.
func (s secrets) mask(view ChannelView, subject call.Call) ChannelView {
	inFacts := slices.Concat(s.names, s.inFacts)
	values := []any{sensitive.Values(jsonx.Must(s.arguments), s.names), sensitive.Values(jsonx.Must(view.Facts), inFacts)}
	for i, change := range view.Changes {
		both := jsonx.Must([]api.Value{change.Was, change.Is})
		if slices.ContainsFunc(append(strings.Split(change.Member, "."), change.Fact), func(name string) bool { return slices.Contains(inFacts, name) }) {
			values = append(values, both)
			view.Changes[i].Was, view.Changes[i].Is = jsonx.Must(sensitive.Mask), jsonx.Must(sensitive.Mask)
		}
		values = append(values, sensitive.Values(both, inFacts))
	}
	inText := sensitive.Quotes(jsonx.Must(map[string]any{"all": values}), []string{"all"})
	inJSON := func(value json.RawMessage, names []string) json.RawMessage {
		return sensitive.Throughout(value, names, inText)
	}

	view.Arguments = inJSON(view.Arguments, s.names)
	for name, result := range view.Facts {
		if view.Facts[name] = inJSON(result, inFacts); slices.Contains(inFacts, name) {
			view.Facts[name] = jsonx.Must(sensitive.Mask)
		}
	}
	for i, change := range view.Changes {
		view.Changes[i].Was, view.Changes[i].Is = inJSON(change.Was, inFacts), inJSON(change.Is, inFacts)
	}
	for name, total := range view.Totals {
		view.Totals[name] = inJSON(total, nil) // the first call's total is its amount
	}
	for i, vote := range view.Votes {
		view.Votes[i].Comment = inText(vote.Comment)
	}
	for i, file := range view.Files {
		if view.Files[i].Name = inText(file.Name); inText(file.ID) != file.ID {
			view.Files[i].Name = sensitive.Mask
		}
	}
	view.Summary, view.Reason = subject.Summarize(view.Request), inText(view.Reason)
	view.User, view.Submitter = inText(view.User), inText(view.Submitter)
	return view
}
