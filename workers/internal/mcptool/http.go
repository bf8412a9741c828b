package mcptool

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/internal/retryafter"
	"callyard.dev/callyard/workers/internal/httptool"
)

// remote lies under the SDK's HTTP transport for one session. It adds headers, and fills in exchanges.
type remote struct {
	headers map[string]string
	// moved is where the handshake was redirected to, such as /mcp/ for /mcp.
	moved atomic.Pointer[url.URL]
	// life ends the requests that the SDK makes with no deadline.
	life context.Context
	end  context.CancelFunc
}

func newRemote(headers map[string]string) *remote {
	life, end := context.WithCancel(context.Background())
	return &remote{headers: headers, life: life, end: end}
}

func (r *remote) transport(endpoint string) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint: endpoint, MaxEventSize: maxMessageBytes,
		HTTPClient: &http.Client{Transport: r, CheckRedirect: r.redirect},
	}
}

func (r *remote) redirect(next *http.Request, earlier []*http.Request) error {
	first, e := earlier[0], exchangeOf(next.Context())
	if e != nil && e.call || len(earlier) > httptool.MaxRedirects ||
		next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	r.moved.Store(next.URL)
	return nil
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(r.life, cancel)
	release := func() { stop(); cancel() }
	e := exchangeOf(ctx)
	// A second POST in a call's context is its cancellation, whose status says nothing about the call.
	if e == nil || e.call && request.Method == http.MethodPost && e.posted.Swap(true) {
		e = &exchange{}
	}
	request = request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.sent.Store(true) }}))
	if moved := r.moved.Load(); moved != nil {
		request.URL = moved
	}
	for name, value := range r.headers {
		request.Header.Set(name, value)
	}
	maps.Copy(request.Header, e.header)
	if e.write {
		request.GetBody = nil // without which Go cannot send it again
	}
	response, err := httptool.Transport(e.write).RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	e.mu.Lock()
	if e.status == 0 {
		e.status, e.retryAfter = response.StatusCode, retryafter.Of(response.Header)
	}
	e.mu.Unlock()
	stream := strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	response.Body = &tap{body: response.Body, release: release, exchange: e, stream: stream}
	return response, nil
}

// tap finds the answer in a body as the SDK reads it, be that JSON or a stream of events.
type tap struct {
	body     io.ReadCloser
	release  func()
	exchange *exchange
	stream   bool

	line, message []byte
}

func (t *tap) Read(buffer []byte) (int, error) {
	n, err := t.body.Read(buffer)
	if t.stream {
		for part := range bytes.Lines(buffer[:n]) {
			if t.line = append(t.line, part...); bytes.HasSuffix(part, []byte("\n")) {
				t.endLine()
			}
		}
	} else {
		t.message = append(t.message, buffer[:n]...)
	}
	if len(t.line)+len(t.message) > maxMessageBytes {
		return 0, errTooLarge
	}
	if err == io.EOF {
		t.endLine()
		t.endMessage()
	}
	return n, err
}

func (t *tap) endLine() {
	if data, ok := bytes.CutPrefix(t.line, []byte("data:")); ok {
		t.message = append(t.message, data...)
	} else if len(bytes.TrimSpace(t.line)) == 0 {
		t.endMessage()
	}
	t.line = nil
}

func (t *tap) endMessage() {
	if message, err := jsonrpc.DecodeMessage(t.message); err == nil {
		t.exchange.hear(message)
	}
	t.message = nil
}

func (t *tap) Close() error {
	defer t.release()
	return t.body.Close()
}
