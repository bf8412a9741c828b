package lifecycle

import (
	"cmp"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

func (v view) EarlierCalls(tools []string) []policy.EarlierCall {
	byID := map[string]state.Success{}
	for _, tracked := range v.c.calls {
		if success, listed := state.SuccessOf(tracked.Call); listed && slices.Contains(tools, tracked.Tool) {
			success.Result = v.c.newResult(tracked.ID)
			byID[success.ID] = success
		}
	}
	for _, tool := range tools {
		stored, _ := need.GetOrGuess(&v.c.asker, need.Successes{Tool: tool}, nil) // a list is never refused
		for _, success := range stored {
			byID[success.ID] = success
		}
	}
	calls := []policy.EarlierCall{}
	for _, success := range slices.SortedFunc(maps.Values(byID), byEnd) {
		calls = append(calls, success.EarlierCall)
	}
	return calls
}

func byEnd(a, b state.Success) int {
	return cmp.Or(cmp.Compare(a.EndedAt, b.EndedAt), cmp.Compare(a.ID, b.ID))
}

// newResult returns the whole result that this change has given a call, or nil.
func (c *change) newResult(id string) api.Value {
	if whole, saved := c.out.Results[id]; saved {
		return whole
	}
	for _, event := range c.out.Events {
		if result, ok := event.Data.(*api.CallResult); ok && event.Call == id && result.Error == nil {
			return result.Result
		}
	}
	return nil
}
