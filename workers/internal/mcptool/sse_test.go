package mcptool

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/oauthmcp"
)

func sseServer(tool mcp.ToolHandler) http.Handler {
	server, _ := sdkServer(mcp.StreamableHTTPOptions{}, tool)
	return mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func arguments(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{StructuredContent: call.Params.Arguments}, nil
}

func TestOverSSE(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/sse/", sseServer(arguments))
	site := listen(t, mux).URL
	for _, c := range []Config{{URL: site + "/sse/"}, {URL: site + "/sse/", Transport: sseTransport}} {
		r := start(t, c)
		definition, _ := r.tools["t"].Definition()
		assert.Contains(t, string(definition.Parameters), large)
		assert.Equal(t, `{"n":`+large+`}`, string(r.call(`{"n":`+large+`}`).Result))
	}
	_, err := Config{URL: site + "/sse/", Transport: streamableTransport}.newServer(nil).connect(t.Context())
	assert.ErrorContains(t, err, "Bad Request")
}

func TestAWriteIsSentOnceOverSSE(t *testing.T) {
	const broken = 0
	for status, want := range map[int]contracts.Outcome{
		broken: contracts.Unknown, 307: contracts.Unknown, 429: contracts.Unknown, 502: contracts.Unknown,
		401: contracts.Failed, 400: contracts.NoEffect, 404: contracts.NoEffect,
	} {
		var calls atomic.Int64
		handler := sseServer(arguments)
		r := start(t, Config{Transport: sseTransport, URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Idempotency-Key") == "" || calls.Add(1) > 1:
				handler.ServeHTTP(w, r)
			case status == broken:
				panic(http.ErrAbortHandler)
			default:
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			}
		})).URL})
		assert.Equal(t, want, r.attempt(t.Context(), `{}`, waitLimit).Outcome, status)
		assert.EqualValues(t, 1, calls.Load(), status)
		assert.Equal(t, contracts.Succeeded, r.call(`{}`).Outcome, status)
	}
}

func TestAStreamThatEndsOrOverflowsLeavesACallUnknown(t *testing.T) {
	var cut atomic.Value
	release := make(chan struct{})
	defer close(release)
	listener := listen(t, sseServer(func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		switch string(call.Params.Arguments) {
		case `{"n":1}`:
			cut.Load().(func())()
			<-release
		case `{"n":2}`:
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("a", maxMessageBytes)}}}, nil
		}
		return &mcp.CallToolResult{}, nil
	}))
	cut.Store(listener.CloseClientConnections)
	r := start(t, Config{URL: listener.URL})
	for _, arguments := range []string{`{"n":1}`, `{"n":2}`} {
		finish := r.call(arguments)
		assert.Equal(t, contracts.Unknown, finish.Outcome)
		assert.Equal(t, contracts.ToolError, finish.Error.Code, "and not a time-out")
		assert.Equal(t, contracts.Succeeded, r.call(`{}`).Outcome)
	}
}

func TestAnEndpointOnAnotherOriginGetsNothing(t *testing.T) {
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request has arrived") }))
	s := Config{Transport: sseTransport, URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\r\ndata: %s\r\n\r\n", other.URL)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})).URL}.newServer(nil)
	_, err := s.connect(t.Context())
	require.ErrorIs(t, err, errOtherOrigin)
}

func TestAUsersStoppedCallIsCancelledAtTheServer(t *testing.T) {
	var stop atomic.Value
	cancelled := make(chan struct{})
	_, older := sdkServer(mcp.StreamableHTTPOptions{}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		stop.Load().(context.CancelFunc)()
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	})
	double := oauthmcp.Start(t, older)
	r := start(t, asClient(t, double.URL))
	ctx, cancel := context.WithCancel(t.Context())
	stop.Store(cancel)
	assert.Equal(t, contracts.Unknown, r.attemptAs(ctx, double.Token("erin"), "t", `{}`).Outcome)
	<-cancelled
}
