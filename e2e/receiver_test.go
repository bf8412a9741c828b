package e2e

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// receiver takes the spans of a world's programs by OTLP over HTTP.
type receiver struct {
	w *world

	mu    sync.Mutex
	spans []span
	wire  strings.Builder
}

type span struct{ *otlp.Span }

// traced must come before the programs start.
func (w *world) traced(env ...string) *receiver {
	r := &receiver{w: w}
	w.env = append([]string{
		"OTEL_TRACES_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_ENDPOINT=" + w.serve(r),
	}, env...)
	return r
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return // the sender was killed
	}
	var request collector.ExportTraceServiceRequest
	assert.NoError(r.w.t, proto.Unmarshal(body, &request))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wire.Write(body)
	for _, resource := range request.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, received := range scope.Spans {
				r.spans = append(r.spans, span{received})
			}
		}
	}
}

// bytes returns all that was sent.
func (r *receiver) bytes() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.wire.String()
}

// where returns the spans that match, in the order in which they began.
func (r *receiver) where(matches func(span) bool) []span {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := slices.DeleteFunc(slices.Clone(r.spans), func(s span) bool { return !matches(s) })
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.StartTimeUnixNano, b.StartTimeUnixNano) })
	return found
}

func (r *receiver) named(name string) []span {
	return r.where(func(s span) bool { return s.Name == name })
}

// tree draws the whole trace that a span is part of. A span whose parent is missing stands at the margin.
func (r *receiver) tree(member span) string {
	trace := r.where(func(s span) bool { return s.trace() == member.trace() })
	var out strings.Builder
	var draw func(s span, indent string)
	draw = func(s span, indent string) {
		fmt.Fprintf(&out, "\n%s%s", indent, strings.TrimSpace(s.Name+" "+cmp.Or(s.attribute("error.type"), s.attribute("callyard.outcome"))))
		for _, child := range trace {
			if string(child.ParentSpanId) == string(s.SpanId) {
				draw(child, indent+"  ")
			}
		}
	}
	for _, s := range trace {
		if !slices.ContainsFunc(trace, func(parent span) bool { return string(parent.SpanId) == string(s.ParentSpanId) }) {
			draw(s, "")
		}
	}
	return out.String()
}

func (s span) trace() string { return hex.EncodeToString(s.TraceId) }

func (s span) attribute(key string) string {
	for _, attribute := range s.Attributes {
		if attribute.Key == key {
			return attribute.Value.GetStringValue()
		}
	}
	return ""
}
