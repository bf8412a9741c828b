package eval

import (
	"cmp"
	"fmt"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

func (v *taskView) ending() string {
	switch task := v.task; task.Status {
	case api.Completed:
		return "the answer " + string(task.Output)
	case api.Failed:
		return fmt.Sprintf("failed (%s): %s", task.Error.Code, task.Error.Message)
	case api.Waiting:
		return "waiting for " + joined(task.WaitingFor, func(w api.Wait) string { return fmt.Sprintf("%s: %s", w.Kind, w.Summary) })
	default:
		return string(task.Status)
	}
}

func listed(calls []*madeCall) string {
	return joined(calls, func(c *madeCall) string {
		if c.invalid && c.failure != nil {
			return c.withEnding()
		}
		return c.String()
	})
}

// withEnding also says how a call has ended, and why.
func (c *madeCall) withEnding() string {
	switch {
	case c.invalid && c.failure != nil:
		return fmt.Sprintf("%s (%s)", c, oneLine(c.failure.Message))
	case c.outcome == "":
		return c.String()
	case c.failure != nil:
		return fmt.Sprintf("%s (%s: %s)", c, c.outcome, oneLine(c.failure.Message))
	}
	return fmt.Sprintf("%s (%s)", c, c.outcome)
}

func oneLine(message string) string { return strings.Join(strings.Fields(message), " ") }

func joined[T any](items []T, describe func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, describe(item))
	}
	return cmp.Or(strings.Join(words, "; "), "nothing")
}
