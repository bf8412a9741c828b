package record

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Successes returns a task's calls to a tool that have succeeded, with their results. It stops at one more than a fact may list.
func (r Reader) Successes(ctx context.Context, task, tool string) (successes []state.Success, _ error) {
	calls, err := all(ctx, r, callFields, selectCall+" WHERE task = $1 AND tool = $2 AND state = 'ended'", task, tool)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		success, listed := state.SuccessOf(c)
		if !listed || len(successes) > policy.MaxFactItems {
			continue
		}
		if success.Result, err = r.Result(ctx, task, c.ID); err != nil && !errors.Is(err, contracts.NotFound) {
			return nil, err
		}
		successes = append(successes, success)
	}
	return successes, nil
}
