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
	"callyard.dev/callyard/internal/usage"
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
	span.SetAttributes(withTenant(x.Task.Tenant)...)
	ctx = tracing.OfTenant(ctx, x.Task.Tenant)
	reply, failure := ask(ctx)
	ended, outcome := time.Now(), string(contracts.Succeeded)
	defer span.End(trace.WithTimestamp(ended))
	switch {
	case failure == nil:
		span.SetAttributes(tracing.FinishReasons.StringSlice([]string{reply.FinishReason}))
		observeUsage(span, x, reply.Usage)
	case ctx.Err() != nil:
		outcome = string(contracts.Cancelled)
		tracing.Fail(span, contracts.Cancelled)
	default:
		outcome = string(failure.Code)
		tracing.Fail(span, failure.Code)
		if failure.Usage != (api.Usage{}) {
			observeUsage(span, x, failure.Usage)
		}
		slog.WarnContext(tracing.About(ctx, x.Task.ID, x.Under), "a request to a model failed", "model", settings.Name, "code", outcome)
	}
	metrics.ModelRequests.WithLabelValues(settings.Name, outcome).Inc()
	metrics.ModelTime.WithLabelValues(settings.Name).Observe(ended.Sub(began).Seconds())
	if tracing.Captures(span) {
		// A summary holds the first bytes of arguments, in which no mask would find a sensitive value.
		o.capture(ctx, span, x.Task, model.Prompt{Instructions: x.Prompt.Instructions, Entries: x.Prompt.Verbatim()}, reply)
	}
	return reply, failure
}

func observeUsage(span trace.Span, x round.Exchange, reported api.Usage) {
	name, agent := x.Event.Model.Name, x.Task.Account(x.Task.UpdatedAt).Agent
	used := usage.Priced(reported, x.Event.Model.Price)
	metrics.ModelTokens.WithLabelValues(name, "input").Add(float64(used.InputTokens))
	metrics.ModelTokens.WithLabelValues(name, "output").Add(float64(used.OutputTokens))
	for kind, count := range map[string]int64{
		"input": used.InputTokens, "cached_input": used.CachedInputTokens, "cache_write": used.CacheWriteTokens,
		"output": used.OutputTokens, "reasoning": used.ReasoningTokens,
	} {
		metrics.AgentTokens.WithLabelValues(agent, name, kind).Add(float64(count))
	}
	span.SetAttributes(tracing.InputTokens.Int64(used.InputTokens), tracing.OutputTokens.Int64(used.OutputTokens),
		tracing.CachedInputTokens.Int64(used.CachedInputTokens), tracing.CacheWriteTokens.Int64(used.CacheWriteTokens),
		tracing.ReasoningTokens.Int64(used.ReasoningTokens))
	if used.Cost != "" {
		cost := usage.Amount(used.Cost).InexactFloat64()
		metrics.AgentCost.WithLabelValues(agent, name).Add(cost)
		span.SetAttributes(tracing.Cost.Float64(cost))
	}
}
