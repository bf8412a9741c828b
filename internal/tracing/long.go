package tracing

import (
	"context"
	"crypto/rand"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
)

// Long is a span that may outlast the process. It is stored in the record, and
// emitted whole by whichever replica commits its end. The zero value is no span.
type Long struct {
	// Self and Parent are traceparents. Self is empty if nothing else refers to the span.
	Self   string    `json:"self,omitempty"`
	Parent string    `json:"parent,omitempty"`
	Start  time.Time `json:"start"`
}

// Begin reserves a span's identity, and exports nothing. It returns the traceparent for what happens inside.
func Begin(parent string, start time.Time) (span Long, inside string) {
	if !settings.Export {
		return Long{}, parent
	}
	// This span is never ended. It only draws the ids and asks the sampler.
	ctx, drawn := tracer().Start(Resume(context.Background(), parent), "")
	if inside = Parent(ctx); !drawn.SpanContext().IsSampled() {
		return Long{}, inside
	}
	return Long{Self: inside, Parent: parent, Start: start}, inside
}

// IsZero reports whether there is nothing to emit.
func (l Long) IsZero() bool { return l.Start.IsZero() }

// Emit exports the span. A code marks it as failed.
func (l Long) Emit(name string, end time.Time, code contracts.Code, attrs ...attribute.KeyValue) {
	self := trace.SpanContextFromContext(Resume(context.Background(), l.Self))
	ctx := context.WithValue(Resume(context.Background(), l.Parent), reservedKey{}, self)
	_, span := tracer().Start(ctx, name, trace.WithTimestamp(l.Start), trace.WithAttributes(attrs...))
	if code != "" {
		Fail(span, code)
	}
	span.End(trace.WithTimestamp(end))
}

type reservedKey struct{}

// IDs is the SDK's generator of ids. They are random, unless [Begin] has reserved them.
type IDs struct{}

// NewIDs returns the ids of a root span.
func (ids IDs) NewIDs(ctx context.Context) (id trace.TraceID, _ trace.SpanID) {
	if reserved, _ := ctx.Value(reservedKey{}).(trace.SpanContext); reserved.IsValid() {
		return reserved.TraceID(), reserved.SpanID()
	}
	_, _ = rand.Read(id[:])
	return id, ids.NewSpanID(ctx, id)
}

// NewSpanID returns the id of a span that has a parent.
func (IDs) NewSpanID(ctx context.Context, _ trace.TraceID) (id trace.SpanID) {
	if reserved, _ := ctx.Value(reservedKey{}).(trace.SpanContext); reserved.IsValid() {
		return reserved.SpanID()
	}
	_, _ = rand.Read(id[:])
	return id
}
