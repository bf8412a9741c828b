// Package telemetry turns what has happened to tasks into spans, metrics and log lines.
package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/metrics"
)

// Committed follows a change's commit. That happens once, so no retry and no other replica repeats what is emitted here.
func Committed(outcome lifecycle.Outcome, at time.Time) {
	task := outcome.Task
	// The metrics of tools, requests and tasks describe real work only.
	counted := task.Evaluation == nil
	for _, committed := range outcome.Transitions {
		t := newTransition(committed, at)
		t.tenant = task.Tenant
		if counted {
			t.count()
		}
		if !t.after.Span.IsZero() {
			t.traceState()
			t.traceCall()
		}
		t.log()
	}
	for _, end := range outcome.TurnEnds {
		status := cmp.Or(string(end.Status), "superseded")
		if !end.Span.IsZero() {
			end.Span.Emit("invoke_agent "+task.Agent, at, end.Code, withTenant(task.Tenant, tracing.Operation.String("invoke_agent"),
				tracing.Task.String(task.ID), tracing.Agent.String(task.Agent), tracing.Outcome.String(status))...)
		}
		if end.Status == "" {
			continue
		}
		if counted {
			metrics.TasksEnded.WithLabelValues(task.Agent, status).Inc()
		}
		slog.InfoContext(logContext(end.Trace, task.Tenant, task.ID, ""), "a task has ended", withCode(end.Code, "agent", task.Agent, "status", status)...)
	}
}

func logContext(trace, tenant, task, call string) context.Context {
	return tracing.About(tracing.Resume(tracing.OfTenant(context.Background(), tenant), trace), task, call)
}

func withTenant(tenant string, attrs ...attribute.KeyValue) []attribute.KeyValue {
	if tenant == "" {
		return attrs
	}
	return append(attrs, tracing.Tenant.String(tenant))
}

func withCode(code contracts.Code, attrs ...any) []any {
	if code == "" {
		return attrs
	}
	return append(attrs, "code", string(code))
}
