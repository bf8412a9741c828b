package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/httptool"
)

// refusals are the errors that a server gives before it runs a tool. Any other may come halfway through.
var refusals = []int64{
	jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, mcp.CodeMissingRequiredClientCapabilities,
}

func (s *server) handler(name string, tool Tool) engine.Handler {
	return func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		session, done, refusal := s.sessionFor(ctx)
		if refusal != nil {
			return nil, refusal
		}
		defer done()
		return (&rounds{server: s, session: session, tool: tool, first: mcp.CallToolParams{Name: name, Arguments: arguments}}).run(ctx)
	}
}

// send makes one request for a call, and returns its result as the server wrote it, or else its error and what that means.
func (s *server) send(ctx context.Context, session *session, tool Tool, params *mcp.CallToolParams) (json.RawMessage, *jsonrpc.Error, *engine.Verdict) {
	token, stop := s.followProgress(ctx, session)
	defer stop()
	params.SetProgressToken(token)
	e := &exchange{call: true, write: tool.Effect != contracts.Read, header: httptool.CallHeader(ctx)}
	done := session.open.add(ctx, e)
	_, err := session.CallTool(e.in(ctx), params)
	done()
	answer, head := e.recorded()
	if answer != nil && answer.Error == nil {
		return answer.Result, nil, nil
	}
	var given *jsonrpc.Error
	if answer != nil {
		given, _ = errors.AsType[*jsonrpc.Error](answer.Error)
	}
	// One user's bad token is no reason to hold up the others' calls.
	if (answer == nil || head.status >= http.StatusMultipleChoices) && (userToken(ctx) == "" || !head.unauthorized()) {
		notify(session.needsProbe)
	}
	return nil, given, s.failure(ctx, tool, e, session, err)
}

// callMeta tells the tool which call this is.
func callMeta(ctx context.Context) mcp.Meta {
	call := engine.CallOf(ctx)
	meta := mcp.Meta{
		"callyard.dev/call": call.ID, "callyard.dev/attempt": call.Attempt, "callyard.dev/task": call.Task,
		"callyard.dev/user": call.User, "callyard.dev/tenant": call.Tenant, "callyard.dev/sandbox": call.Sandbox, tracing.Header: tracing.Parent(ctx),
	}
	maps.DeleteFunc(meta, func(_ string, value any) bool { return value == "" })
	return meta
}

// failure goes by what the transport saw, since the SDK's own errors look like a server's.
func (s *server) failure(ctx context.Context, tool Tool, e *exchange, session *session, err error) *engine.Verdict {
	answer, head := e.recorded()
	status := head.status
	var code int64
	reason := "its answer could not be read"
	if answer != nil {
		if given, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
			code, reason = given.Code, s.secrets.Hide(lines(given.Message, valueText(given.Data)))
		}
	} else if err != nil {
		reason = s.explain(err)
	}
	if status >= http.StatusMultipleChoices {
		reason = fmt.Sprintf("HTTP %d: %s", status, reason)
	}
	// The protocol says 404 for a session that is gone, and many servers say 400.
	sessionGone := (session.ID() != "" || session.sse) && (status == http.StatusNotFound || status == http.StatusBadRequest)
	open := &engine.Verdict{Outcome: contracts.Unknown, RetryAfter: head.retryAfter, Message: "The MCP server got the call and gave no result: " + reason}
	switch {
	case !e.sent.Load():
		return unreachable(reason)
	case tool.mayHaveRun(code):
		return open
	case head.unauthorized():
		return s.unauthorized(ctx, head, reason)
	case code == mcp.CodeHeaderMismatch && status == http.StatusBadRequest:
		notify(session.stale)
		return unreachable(reason)
	case sessionGone:
		return unreachable(reason)
	case httptool.Refuses(status), status < http.StatusMultipleChoices && slices.Contains(refusals, code):
		return refusedCall(reason)
	}
	return open
}

// mayHaveRun reports whether an error may come after the tool's change, whatever HTTP status comes with it.
// TypeScript's SDK says "invalid params" of a result that does not fit the output schema.
func (t Tool) mayHaveRun(code int64) bool {
	return code == jsonrpc.CodeInternalError && t.Effect != contracts.Read ||
		code == jsonrpc.CodeInvalidParams && t.checksResult && !t.errorsAreFailures()
}

func refusedCall(reason string) *engine.Verdict {
	return &engine.Verdict{Outcome: contracts.Failed, Message: "The MCP server refused the call: " + reason, OnlyThisAttempt: true}
}

func unreachable(reason string) *engine.Verdict {
	return &engine.Verdict{Outcome: contracts.NoEffect, Message: "The MCP server could not be reached: " + reason}
}
