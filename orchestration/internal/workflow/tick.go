package workflow

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"callyard.dev/callyard/contracts"
)

const tickName, fireName = "Tick", "Fire"

var scheduledAt = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// tick is the workflow that a schedule starts. It knows only the trigger's name and the time, and the record decides the rest.
func tick(ctx workflow.Context, trigger string) error {
	due, scheduled := workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledAt)
	if !scheduled {
		due = workflow.GetInfo(ctx).WorkflowStartTime
	}
	return execute(ctx, fireName, "starts the trigger's task", trigger, due).Get(ctx, nil)
}

func (a activities) fire(ctx context.Context, trigger string, due time.Time) error {
	defer heartbeat(ctx)()
	scheduled, err := a.tasks.Tick(ctx, trigger, due)
	if err == nil && !scheduled {
		err = deleteSchedule(ctx, activity.GetClient(ctx), trigger) // it was removed while no replica ran that knew of it
	}
	if err == nil {
		return nil
	}
	slog.WarnContext(ctx, "a tick could not start its task, and will be retried", "trigger", trigger, "error", err)
	return temporal.NewApplicationError("see the orchestrator's log", string(contracts.Unavailable))
}
