package mcptool

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/workers/internal/engine"
)

// openCalls finds the call that a server's question belongs to. The protocol does not say,
// so that is known only if the question comes in the call's own HTTP response, or no other call can be running.
type openCalls struct {
	mu    sync.Mutex
	calls map[*exchange]context.Context
	// abandoned says that the server may still run a call that nobody waits for.
	abandoned bool
	// asksApart says that questions are to be expected outside a call's own response.
	asksApart bool
	// heard has the latest questions, until the SDK hands them on.
	heard map[jsonrpc.ID]heardQuestion
}

type heardQuestion struct {
	params json.RawMessage
	// call is nil if it is not certain whose the question is.
	call context.Context
}

// maxHeard bounds what is kept of requests that the SDK refuses before it hands them on.
const maxHeard = 1000

// add notes a call until it is done. That withdraws its questions.
func (o *openCalls) add(ctx context.Context, e *exchange) (done func()) {
	ctx, cancel := context.WithCancel(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.calls == nil {
		o.calls = map[*exchange]context.Context{}
	}
	o.calls[e] = ctx
	return func() {
		cancel()
		answer, head := e.recorded()
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.calls, e)
		o.abandoned = o.abandoned || e.sent.Load() && answer == nil && head.status != http.StatusUnauthorized
	}
}

// hear decides at once, before a later message can change which calls are open.
func (o *openCalls) hear(request *jsonrpc.Request, on *exchange) {
	o.mu.Lock()
	defer o.mu.Unlock()
	heard := heardQuestion{request.Params, o.calls[on]}
	if !on.call {
		heard.call, o.asksApart = o.onlyCall(), true
	}
	if o.heard == nil || len(o.heard) >= maxHeard {
		o.heard = map[jsonrpc.ID]heardQuestion{}
	}
	if _, twice := o.heard[request.ID]; twice {
		heard.call = nil
	}
	o.heard[request.ID] = heard
}

func (o *openCalls) onlyCall() (only context.Context) {
	for e, ctx := range o.calls {
		if answer, _ := e.recorded(); answer != nil || !e.sent.Load() {
			continue
		} else if only != nil || o.abandoned {
			return nil
		}
		only = ctx
	}
	return only
}

func (o *openCalls) take(id jsonrpc.ID) heardQuestion {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer delete(o.heard, id)
	return o.heard[id]
}

// needsReplacing reports whether a session will have questions, and can never again tell whose they are.
func (s *server) needsReplacing(session *session) bool {
	o := &session.open
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.abandoned && (o.asksApart || s.config.invitesQuestions() && !standsAlone(session.InitializeResult().ProtocolVersion))
}

// answerQuestions takes the place of the SDK's handler, which refuses forms that servers really send.
func (s *server) answerQuestions(session *session) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != elicitMethod {
				return next(ctx, method, request)
			}
			return s.answerDuring(ctx, session, session.open.take(request.GetID()))
		}
	}
}

// answerDuring waits for the user until the call ends, or the server cancels its question, which ends ctx.
func (s *server) answerDuring(ctx context.Context, session *session, heard heardQuestion) (mcp.Result, error) {
	if heard.call == nil {
		slog.Warn("an MCP server's question was cancelled, since it is not certain which call it belongs to", "server", s.config.String())
		notify(session.needsProbe)
		return resultFor(cancelled), nil
	}
	q, err := s.questionOf(heard.params)
	if err != nil {
		slog.Warn("an MCP server's question cannot be shown", "server", s.config.String(), "error", engine.Hide(heard.call, err.Error()))
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the question cannot be shown: " + err.Error()}
	}
	asking, withdraw := context.WithCancel(heard.call)
	defer withdraw()
	defer context.AfterFunc(ctx, withdraw)()
	return resultFor(engine.Ask(asking, q)), nil
}
