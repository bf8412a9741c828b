package mcptool

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/internal/oauthdiscovery"
	"callyard.dev/callyard/internal/retryafter"
	"callyard.dev/callyard/workers/internal/httptool"
	"callyard.dev/callyard/workers/internal/mcpoauth"
)

var errOtherOrigin = errors.New("the server names an endpoint on another origin, to which nothing is sent")

// httpTransport runs under the SDK's HTTP transports for one session. It adds headers, and fills in exchanges.
type httpTransport struct {
	endpoint string
	headers  map[string]string
	// userToken is set if the session is one user's. Otherwise it is the worker's, which may have tokens.
	userToken string
	tokens    *mcpoauth.Tokens
	hear      listener
	// sse is nil on streamable HTTP.
	sse *awaited

	// moved is where the handshake was redirected to, such as /mcp/ for /mcp.
	moved atomic.Pointer[url.URL]
	// refusal is the latest response, if that was an error.
	refusal atomic.Pointer[response]
	// lifetime ends the requests that the SDK makes with no deadline.
	lifetime context.Context
	end      context.CancelFunc
}

func (s *server) newHTTPTransport(d dialect, userToken string, hear listener) *httpTransport {
	h := &httpTransport{endpoint: s.config.URL, headers: s.config.Headers, userToken: userToken, tokens: s.secrets.tokens, hear: hear}
	if h.lifetime, h.end = context.WithCancel(context.Background()); d.sse {
		h.sse = &awaited{}
	}
	return h
}

func (h *httpTransport) transport() mcp.Transport {
	client := &http.Client{Transport: h, CheckRedirect: h.redirect}
	if h.sse != nil {
		return &sse{awaited: h.sse, transport: mcp.SSEClientTransport{Endpoint: h.endpoint, MaxEventSize: maxMessageBytes, HTTPClient: client}}
	}
	return &mcp.StreamableClientTransport{Endpoint: h.endpoint, MaxEventSize: maxMessageBytes, HTTPClient: client}
}

// opensSSE reports whether a request is for the older transport's stream, which has another address than its messages.
func (h *httpTransport) opensSSE(request *http.Request) bool {
	return h.sse != nil && request.Method == http.MethodGet
}

func (h *httpTransport) redirect(next *http.Request, earlier []*http.Request) error {
	first, e := earlier[0], exchangeOf(next.Context())
	if e != nil && e.call || len(earlier) > httptool.MaxRedirects ||
		next.Method != first.Method || !httptool.SameOrigin(first.URL, next.URL) {
		return http.ErrUseLastResponse
	}
	if !h.opensSSE(next) {
		h.moved.Store(next.URL)
	}
	return nil
}

func (h *httpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if configured, _ := url.Parse(h.endpoint); !httptool.SameOrigin(configured, request.URL) {
		return nil, errOtherOrigin
	}
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(h.lifetime, cancel)
	release := func() { stop(); cancel() }
	e := exchangeOf(ctx)
	// A second POST in a call's context is its cancellation, whose status says nothing about the call.
	if e == nil || e.call && request.Method == http.MethodPost && e.posted.Swap(true) {
		e = &exchange{}
	}
	answer, err := h.authorized(h.prepare(ctx, request, e), e, httptool.Transport(e.write).RoundTrip)
	if err != nil {
		h.refusal.Store(nil)
		release()
		return nil, err
	}
	if h.record(e, answer).unauthorized() && e.call && (h.tokens != nil || userToken(ctx) != "") {
		// On seeing the status, the SDK would end the session, and with it the other calls in hand.
		_ = answer.Body.Close()
		release()
		return nil, errUnauthorized
	}
	reader := &answerReader{
		body: answer.Body, release: release, hear: h.hear, exchangeFor: func(jsonrpc.Message) *exchange { return e },
		stream: strings.HasPrefix(strings.ToLower(answer.Header.Get("Content-Type")), "text/event-stream"),
	}
	if h.opensSSE(request) {
		reader.exchangeFor, reader.stream = h.sse.exchangeFor, true
	}
	answer.Body = reader
	return answer, nil
}

func (h *httpTransport) prepare(ctx context.Context, request *http.Request, e *exchange) *http.Request {
	request = request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.sent.Store(true) }}))
	if moved := h.moved.Load(); moved != nil {
		request.URL = moved
	}
	for name, value := range h.headers {
		request.Header.Set(name, value)
	}
	maps.Copy(request.Header, e.header)
	if e.write {
		request.GetBody = nil // without which Go cannot send it again
	}
	return request
}

func (h *httpTransport) record(e *exchange, answer *http.Response) response {
	head := response{status: answer.StatusCode, retryAfter: retryafter.Of(answer.Header), challenge: oauthdiscovery.Challenge(answer.Header)}
	if head.status >= http.StatusBadRequest {
		h.refusal.Store(&head)
	} else {
		h.refusal.Store(nil)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.response.status == 0 {
		e.response = head
	}
	return e.response
}
