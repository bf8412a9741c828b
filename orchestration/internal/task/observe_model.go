package task

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/metrics"
	"callyard.dev/callyard/orchestration/internal/model"
)

// send asks the model, and observes the request. That has taken time and cost tokens even if no commit follows.
func (s *Service) send(ctx context.Context, q question, prompt model.Prompt, say func(string)) (*api.ModelReply, *model.Failure) {
	settings, began := q.request.Model, time.Now()
	ctx, span := tracing.Start(tracing.Resume(ctx, traceUnder(q.task, q.under)), "chat "+settings.Model, trace.SpanKindClient,
		tracing.Operation.String("chat"), tracing.Task.String(q.task.ID), tracing.Agent.String(q.task.Agent),
		tracing.Provider.String(settings.Provider), tracing.Model.String(settings.Model), tracing.Round.Int(q.request.Round))
	reply, failure := q.model.Ask(ctx, prompt, say)
	ended, outcome := time.Now(), string(contracts.Succeeded)
	defer span.End(trace.WithTimestamp(ended))
	switch {
	case failure == nil:
		used := reply.Usage
		span.SetAttributes(tracing.InputTokens.Int64(used.InputTokens), tracing.OutputTokens.Int64(used.OutputTokens),
			tracing.FinishReasons.StringSlice([]string{reply.FinishReason}))
		// A counter panics at a negative number, and these are the provider's.
		metrics.ModelTokens.WithLabelValues(settings.Name, "input").Add(float64(max(used.InputTokens, 0)))
		metrics.ModelTokens.WithLabelValues(settings.Name, "output").Add(float64(max(used.OutputTokens, 0)))
	case ctx.Err() != nil:
		outcome = string(contracts.Cancelled)
		tracing.Fail(span, contracts.Cancelled)
	default:
		outcome = string(failure.Code)
		tracing.Fail(span, failure.Code)
		slog.WarnContext(tracing.About(ctx, q.task.ID, q.under), "a request to a model failed", "model", settings.Name, "code", outcome)
	}
	metrics.ModelRequests.WithLabelValues(settings.Name, outcome).Inc()
	metrics.ModelTime.WithLabelValues(settings.Name).Observe(ended.Sub(began).Seconds())
	if tracing.Captures(span) {
		s.capture(ctx, span, q.task, prompt, reply)
	}
	return reply, failure
}
