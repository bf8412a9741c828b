package task

import (
	"context"
	"log/slog"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/metrics"
)

// counts reports whether the task is real work, which the metrics of tools, requests and tasks describe.
func (c *change) counts() bool { return c.Task.Evaluation == nil }

// observeEnd follows the end of the task's work on a message.
func (c *change) observeEnd(code contracts.Code) {
	task, agent, status, trace, counts := c.Task.ID, c.Task.Agent, string(c.Task.Turn.Status), c.Task.Turn.Trace, c.counts()
	c.endTurnSpan(status, code)
	c.AfterCommit(func() {
		if counts {
			metrics.TasksEnded.WithLabelValues(agent, status).Inc()
		}
		slog.InfoContext(logContext(trace, task, ""), "a task has ended", withCode(code, "agent", agent, "status", status)...)
	})
}

// endTurnSpan emits the turn's span, if it has one that is still open.
func (c *change) endTurnSpan(outcome string, code contracts.Code) {
	span, task, agent, now := c.Task.Turn.Span, c.Task.ID, c.Task.Agent, c.Now
	if span.IsZero() {
		return
	}
	c.Task.Turn.Span = tracing.Long{}
	c.AfterCommit(func() {
		span.Emit("invoke_agent "+agent, now, code,
			tracing.Operation.String("invoke_agent"), tracing.Task.String(task), tracing.Agent.String(agent), tracing.Outcome.String(outcome))
	})
}

func logContext(trace, task, call string) context.Context {
	return tracing.About(tracing.Resume(context.Background(), trace), task, call)
}

func withCode(code contracts.Code, attrs ...any) []any {
	if code == "" {
		return attrs
	}
	return append(attrs, "code", string(code))
}
