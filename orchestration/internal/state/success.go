package state

import (
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
)

// Success is a call that has ended with a result.
type Success struct {
	policy.EarlierCall
	ID string
	// EndedAt is the task's last event at that time.
	EndedAt int64
}

// SuccessOf returns a call as a fact lists it, but for its result. It is not listed unless it has succeeded, and is no look-up.
func SuccessOf(c call.Call) (_ Success, listed bool) {
	return Success{policy.EarlierCall{Tool: c.Tool, Args: c.Arguments}, c.ID, c.ChangedAt}, c.Succeeded && c.Purpose == ""
}
