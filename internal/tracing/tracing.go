// Package tracing names Callyard's span attributes, and carries a trace
// through the record and NATS, and into the log.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
)

// Attributes. None of them holds content.
const (
	Operation    = semconv.GenAIOperationNameKey
	Task         = semconv.GenAIConversationIDKey
	Agent        = semconv.GenAIAgentNameKey
	Provider     = semconv.GenAIProviderNameKey
	Model        = semconv.GenAIRequestModelKey
	InputTokens  = semconv.GenAIUsageInputTokensKey
	OutputTokens = semconv.GenAIUsageOutputTokensKey
	Tool         = semconv.GenAIToolNameKey
	Call         = semconv.GenAIToolCallIDKey
	System       = semconv.MessagingSystemKey
	Destination  = semconv.MessagingDestinationNameKey
	Route        = semconv.HTTPRouteKey
	HTTPStatus   = semconv.HTTPResponseStatusCodeKey

	FinishReasons    = semconv.GenAIResponseFinishReasonsKey
	MessageOperation = semconv.MessagingOperationNameKey

	CachedInputTokens = semconv.GenAIUsageCacheReadInputTokensKey
	CacheWriteTokens  = semconv.GenAIUsageCacheCreationInputTokensKey
	ReasoningTokens   = semconv.GenAIUsageReasoningOutputTokensKey

	Tenant  = attribute.Key("callyard.tenant")
	Attempt = attribute.Key("callyard.attempt")
	Round   = attribute.Key("callyard.round")
	Cost    = attribute.Key("callyard.cost")
	Step    = attribute.Key("callyard.step")
	Request = attribute.Key("callyard.request")
	Outcome = attribute.Key("callyard.outcome")
)

// Settings say whether spans are exported, and whether they hold content.
type Settings struct{ Export, Content bool }

var settings Settings

// Configure is called once, before the first span.
func Configure(s Settings) { settings = s }

func tracer() trace.Tracer { return otel.Tracer("callyard.dev/callyard") }

// Header is the name under which a trace travels. NATS does not fold its case.
const Header = "traceparent"

// Start opens a span.
func Start(ctx context.Context, name string, kind trace.SpanKind, attrs ...attribute.KeyValue) (context.Context, trace.Span) {
	return tracer().Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attrs...))
}

// Fail marks a span by the code alone, since a message may quote content.
func Fail(span trace.Span, code contracts.Code) {
	span.SetAttributes(semconv.ErrorTypeKey.String(string(code)))
	span.SetStatus(codes.Error, string(code))
}

// Parent returns the W3C traceparent of the span in ctx, or "".
func Parent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[Header]
}

// Resume returns a context whose spans continue the trace that [Parent] named.
func Resume(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Header: parent})
}
