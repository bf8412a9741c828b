package query

import (
	"bytes"
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/sources"
	"callyard.dev/callyard/orchestration/internal/state"
)

// originsOn returns those that a request's arguments were judged with. The call no longer has them once it has been edited.
func originsOn(request api.Request, subject call.Call) []api.ArgumentOrigin {
	if request.Kind != api.KindApproval && request.Kind != api.KindConfirmation || !bytes.Equal(request.Arguments, subject.Arguments) {
		return nil
	}
	return slices.Clone(subject.Origins)
}

// tracer finds the origins of calls that no rule asked about at the time. It keeps the past of the last task, whose calls often follow each other.
type tracer struct {
	service *Service
	task    string
	sources *sources.Sources
}

// asProposed is nil for a call that would have to be traced, unless that is wanted.
func (t *tracer) asProposed(ctx context.Context, c call.Call, recorded api.RecordedCall, task state.Task, wanted bool) ([]api.ArgumentOrigin, error) {
	if c.Origins != nil && recorded.EditedArguments == nil {
		return c.Origins, nil
	} else if !wanted {
		return nil, nil
	}
	if t.task != task.ID {
		past, err := t.service.record.Past(ctx, task.ID)
		if err != nil {
			return nil, err
		}
		t.task, t.sources = task.ID, sources.Of(task, past)
	}
	c.Arguments = recorded.Arguments
	return t.sources.Trace(c), nil
}
