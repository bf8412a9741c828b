package tracing

import (
	"strings"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/internal/text"
)

// Attributes that hold content. Set them only if [Captures] says so.
const (
	Instructions   = semconv.GenAISystemInstructionsKey
	InputMessages  = semconv.GenAIInputMessagesKey
	OutputMessages = semconv.GenAIOutputMessagesKey
	Arguments      = semconv.GenAIToolCallArgumentsKey
	Result         = semconv.GenAIToolCallResultKey
)

// maxContentBytes keeps a batch of spans small enough for a collector to take.
const maxContentBytes = 4 << 10

// Captures reports whether the span should hold content.
func Captures(span trace.Span) bool { return settings.Export && settings.Content && span.IsRecording() }

// Clip shortens one piece of content. Mask it first: a value that is cut in two is not recognised.
func Clip(content string) string {
	// A single string that is not UTF-8 would fail the export of its whole batch.
	return strings.ToValidUTF8(text.Clip(content, maxContentBytes), "\uFFFD")
}
