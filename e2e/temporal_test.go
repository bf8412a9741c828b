package e2e

import (
	"log/slog"

	"github.com/stretchr/testify/require"
	enums "go.temporal.io/api/enums/v1"
	history "go.temporal.io/api/history/v1"
	temporal "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

func (w *world) temporal() temporal.Client {
	w.t.Helper()
	connected, err := temporal.Dial(temporal.Options{HostPort: w.Temporal, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	require.NoError(w.t, err)
	w.t.Cleanup(connected.Close)
	return connected
}

// history waits for the end of the task's workflow, and returns the events of its last run.
func (w *world) history(task string) []*history.HistoryEvent {
	w.t.Helper()
	w.eventually(func() bool { return w.temporal().GetWorkflow(w.ctx, task, "").Get(w.ctx, nil) == nil })
	return w.historyOf(task, "")
}

func (w *world) historyOf(task, run string) (events []*history.HistoryEvent) {
	w.t.Helper()
	for it := w.temporal().GetWorkflowHistory(w.ctx, task, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); it.HasNext(); {
		event, err := it.Next()
		require.NoError(w.t, err)
		events = append(events, event)
	}
	return events
}

// parked waits until the task's workflow holds no activity.
func (w *world) parked(task string) {
	w.t.Helper()
	service := w.temporal()
	w.eventually(func() bool {
		now, err := service.DescribeWorkflowExecution(w.ctx, task, "")
		return err == nil && now.PendingWorkflowTask == nil && len(now.PendingActivities) == 0
	})
}
