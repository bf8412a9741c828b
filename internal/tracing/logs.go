package tracing

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
)

type subjectKey struct{}

type subject struct{ task, call string }

// About returns a context whose log lines name the task, and the call if there is one.
func About(ctx context.Context, task, call string) context.Context {
	return context.WithValue(ctx, subjectKey{}, subject{task, call})
}

type tenantKey struct{}

// OfTenant returns a context whose log lines name the tenant, if there is one.
func OfTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// WithIDs returns a handler that adds the tenant, the task, the call and the trace of each line's context.
func WithIDs(handler slog.Handler) slog.Handler {
	if _, already := handler.(idHandler); already {
		return handler
	}
	return idHandler{handler}
}

type idHandler struct{ slog.Handler }

func (h idHandler) Handle(ctx context.Context, line slog.Record) error {
	about, _ := ctx.Value(subjectKey{}).(subject)
	line = line.Clone()
	if tenant, _ := ctx.Value(tenantKey{}).(string); tenant != "" {
		line.Add("tenant", tenant)
	}
	if about.task != "" {
		line.Add("task", about.task)
	}
	if about.call != "" {
		line.Add("call", about.call)
	}
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		line.Add("trace", span.TraceID().String())
	}
	return h.Handler.Handle(ctx, line)
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return idHandler{h.Handler.WithAttrs(attrs)}
}

func (h idHandler) WithGroup(name string) slog.Handler { return idHandler{h.Handler.WithGroup(name)} }
