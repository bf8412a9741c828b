package engine

import (
	"context"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/sensitive"
	"callyard.dev/callyard/internal/tracing"
)

// startSpan returns the context of an attempt, which its handler's spans and log lines belong to.
func (r *toolRunner) startSpan(ctx context.Context, claim contracts.Claim, started contracts.Started) (context.Context, trace.Span) {
	return tracing.Start(tracing.About(ctx, started.Task, claim.Call), "execute_tool "+r.tool, trace.SpanKindConsumer,
		tracing.Operation.String("execute_tool"), tracing.Tool.String(r.tool), tracing.Task.String(started.Task),
		tracing.Call.String(claim.Call), tracing.Attempt.Int(claim.Attempt), tracing.System.String("nats"),
		tracing.Destination.String(contracts.VerbCall.Subject(r.tool)), tracing.MessageOperation.String("process"))
}

func endSpan(span trace.Span, started contracts.Started, finish contracts.Finish) {
	defer span.End()
	if finish.Error != nil && finish.Questions == nil {
		tracing.Fail(span, finish.Error.Code)
	}
	if !tracing.Captures(span) {
		return
	}
	mask := sensitive.Quotes(started.Arguments, started.Sensitive)
	span.SetAttributes(tracing.Arguments.String(tracing.Clip(mask(string(sensitive.Arguments(started.Arguments, started.Sensitive))))))
	if finish.Result != nil {
		span.SetAttributes(tracing.Result.String(tracing.Clip(mask(api.Text(finish.Result)))))
	}
}
