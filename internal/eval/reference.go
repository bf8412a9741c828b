package eval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// errSharedData ends the whole run: every state would seem right, and more writes would reach the shared data.
var errSharedData = errors.New("the state of an untouched sandbox has changed, so the tools do not keep sandboxes apart, or the state holds a time or an id of its own")

// reference makes the labelled writes in a sandbox of their own, and returns the state that they leave there.
// As in tau2-bench, one that is refused changes nothing. Policy holds, since it stands for the checks in the benchmark's tools.
func (t *tau2Criteria) reference(ctx context.Context, run store, effects map[string]contracts.Effect) (_ statePattern, refused []Refusal, _ error) {
	before, err := run.read(ctx, t.stateTool, nil)
	if err != nil {
		return statePattern{}, nil, err
	}
	own := run
	own.sandbox = rand.Text()
	for _, l := range t.labels {
		if effects[l.Name] == contracts.Read {
			continue
		}
		task, err := own.call(ctx, l.Name, l.Arguments)
		if err == nil && task.Error != nil {
			err = task.Error
		}
		refusals := []contracts.Code{contracts.Denied, contracts.ToolError, contracts.InvalidArguments}
		if slices.ContainsFunc(refusals, func(code contracts.Code) bool { return errors.Is(err, code) }) {
			refused = append(refused, newRefusal(l.Name+" "+string(jsonx.Must(l.Arguments)), err.Error()))
		} else if err != nil {
			return statePattern{}, nil, fmt.Errorf("making the labelled call to %s: %w", l.Name, err)
		}
	}
	wanted, err := own.read(ctx, t.stateTool, nil)
	if err != nil {
		return statePattern{}, nil, err
	}
	after, err := run.read(ctx, t.stateTool, nil)
	if err == nil && !jsonx.Equal(decoded(before), decoded(after)) {
		err = errSharedData
	}
	return statePattern{Tool: t.stateTool, Equals: wanted}, refused, err
}
