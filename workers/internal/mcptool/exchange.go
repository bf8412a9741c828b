package mcptool

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const discoverFor = 5 * time.Second

// slowStartKey has how much longer than discoverFor a server may take.
type slowStartKey struct{}

// exchange is what a transport saw of one request. The SDK does not tell whether
// a request left, rounds the numbers in a schema, and drops a whole answer for one odd part.
type exchange struct {
	// call is set for a tool call, and write if that may change something.
	call, write bool
	header      http.Header

	begun, posted, sent atomic.Bool

	mu     sync.Mutex
	answer *jsonrpc.Response
	// response is to the request itself.
	response response
}

// response is the head of an HTTP response.
type response struct {
	status     int
	retryAfter time.Duration
	challenge  map[string]string
}

type exchangeKey struct{}

func (e *exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

func (e *exchange) recorded() (*jsonrpc.Response, response) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.answer, e.response
}

// sendOnce keeps the SDK to one request for each exchange, and from answering out of its cache.
func sendOnce(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if e := exchangeOf(ctx); e != nil && e.begun.Swap(true) {
			return nil, errors.New("only the orchestrator repeats a request")
		}
		if method == "server/discover" {
			// Some older servers ignore a method that they do not know.
			var cancel context.CancelFunc
			longer, _ := ctx.Value(slowStartKey{}).(time.Duration)
			ctx, cancel = context.WithTimeout(ctx, discoverFor+longer)
			defer cancel()
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && list != nil {
			list.TTLMs = 0
		}
		return result, err
	}
}
