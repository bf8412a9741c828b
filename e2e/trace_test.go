package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

func TestOneTraceFollowsAMessageIntoTheHandler(t *testing.T) {
	w := newWorld(t, oneAgent, obedient)
	exported := make(chan *otlp.Span, 1000)
	receiver := w.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.NotContains(t, string(body), "SECRET")
		var request collector.ExportTraceServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &request))
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				for _, span := range scope.Spans {
					exported <- span
				}
			}
		}
	}))
	w.env = []string{"OTEL_TRACES_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver}
	w.boot()
	worker := w.worker("refund")
	task := w.submit(`refund {"a":"SECRET"}`)
	w.decide(w.request(task).ID, approve)
	w.output(task)
	worker.Stop()
	w.Stop()

	byID, counts := map[string]*otlp.Span{}, map[string]int{}
	var handler *otlp.Span
	for len(exported) > 0 {
		span := <-exported
		byID[string(span.SpanId)] = span
		if span.Name == "execute_tool refund" {
			handler = span
		}
	}
	require.NotNil(t, handler)
	var chain []string
	for span := handler; span != nil; span = byID[string(span.ParentSpanId)] {
		chain = append(chain, span.Name)
	}
	assert.Equal(t, []string{"execute_tool refund", "send callyard.v1.call.refund", "POST /v1/tasks"}, chain)
	for _, span := range byID {
		if string(span.TraceId) == string(handler.TraceId) {
			counts[span.Name]++
		}
	}
	assert.Equal(t, 2, counts["chat scripted"])
	assert.Contains(t, w.hitsOf("refund")[0].header.Get("Traceparent"), hex.EncodeToString(handler.TraceId)+"-"+hex.EncodeToString(handler.SpanId))
}
