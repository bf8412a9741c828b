package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/catalog"
	"callyard.dev/callyard/orchestration/internal/metrics"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/round"
)

// conventionalNames are OpenTelemetry's names for providers, where they differ from ours. An endpoint
// of which only the protocol is known goes by that protocol's maker.
var conventionalNames = map[string]string{
	"azure": "azure.ai.openai", "gemini": "gcp.gemini", "mistral": "mistral_ai", "xai": "x_ai", "compatible": "openai",
}

// Models observes the requests to models. It reads the record only to learn what to mask in a span's content.
type Models struct {
	Record  record.Reader
	Catalog *catalog.Catalog
}

// Observe runs ask in a span, and counts it. A request has taken time and cost tokens even if no commit follows.
func (o Models) Observe(ctx context.Context, x round.Exchange, ask func(context.Context) (*api.ModelReply, *model.Failure)) (*api.ModelReply, *model.Failure) {
	settings, began := x.Event.Model, time.Now()
	ctx, span := tracing.Start(tracing.Resume(ctx, x.Task.TraceUnder(x.Under)), "chat "+settings.Model, trace.SpanKindClient,
		tracing.Operation.String("chat"), tracing.Task.String(x.Task.ID), tracing.Agent.String(x.AgentName()),
		tracing.Provider.String(cmp.Or(conventionalNames[settings.Provider], settings.Provider)),
		tracing.Model.String(settings.Model), tracing.Round.Int(x.Event.Round))
	reply, failure := ask(ctx)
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
		slog.WarnContext(tracing.About(ctx, x.Task.ID, x.Under), "a request to a model failed", "model", settings.Name, "code", outcome)
	}
	metrics.ModelRequests.WithLabelValues(settings.Name, outcome).Inc()
	metrics.ModelTime.WithLabelValues(settings.Name).Observe(ended.Sub(began).Seconds())
	if tracing.Captures(span) {
		o.capture(ctx, span, x.Task, x.Prompt.Prompt, reply)
	}
	return reply, failure
}
