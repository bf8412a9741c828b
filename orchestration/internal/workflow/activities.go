package workflow

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// Tasks is what the workflow calls.
type Tasks interface {
	Advance(ctx context.Context, id string) (lifecycle.Park, error)
	Signalled(ctx context.Context, id, request string, choice api.Choice) error
	Tick(ctx context.Context, trigger string, due time.Time) (scheduled bool, err error)
}

type registry interface {
	RegisterWorkflowWithOptions(w any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(a any, options activity.RegisterOptions)
}

func register(r registry, tasks Tasks) {
	a := activities{tasks}
	r.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: workflowName})
	r.RegisterWorkflowWithOptions(tick, workflow.RegisterOptions{Name: tickName})
	r.RegisterActivityWithOptions(a.fire, activity.RegisterOptions{Name: fireName})
	r.RegisterActivityWithOptions(a.advance, activity.RegisterOptions{Name: advanceName})
	r.RegisterActivityWithOptions(a.decide, activity.RegisterOptions{Name: decideName})
}

type activities struct{ tasks Tasks }

func (a activities) advance(ctx context.Context, id string) (lifecycle.Park, error) {
	defer heartbeat(ctx)()
	park, err := a.tasks.Advance(ctx, id)
	return park, withoutContent(ctx, id, err)
}

// decide returns "recorded", or the code of the refusal, for Temporal's UI to show.
func (a activities) decide(ctx context.Context, id string, v vote) (string, error) {
	defer heartbeat(ctx)()
	err := a.tasks.Signalled(ctx, id, v.Request, v.Decision)
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		slog.WarnContext(ctx, "a signalled decision was refused", "task", id, "request", v.Request, "error", err)
		return string(refusal.Code), nil
	}
	return "recorded", withoutContent(ctx, id, err)
}

// withoutContent keeps an error's text, which may quote anything, out of Temporal's history.
func withoutContent(ctx context.Context, id string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() == nil {
		slog.WarnContext(ctx, "a task could not go on, and will be retried", "task", id, "error", err)
	}
	return temporal.NewApplicationError("see the orchestrator's log", string(contracts.Unavailable))
}

func heartbeat(ctx context.Context) (stop func()) {
	// Two fit into the activity's own time-out, which an earlier release may have set.
	every := max(activity.GetInfo(ctx).HeartbeatTimeout, heartbeatTimeout) * 2 / 5
	beating, stop := context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-time.After(every):
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	return stop
}
