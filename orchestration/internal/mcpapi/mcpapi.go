// Package mcpapi serves MCP clients. Each of their calls is a task with no model.
package mcpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/rejoin"
)

const instructions = "Some calls wait for a person, or take long. Such a call returns a handle, and has not happened yet. " +
	"Give the user its link, and ask " + statusTool + " for the result later."

// httpRequest is one HTTP request. No replica keeps anything of a session, so any replica can serve any request.
type httpRequest struct {
	httpkit.Admitted
	httpkit.Services
	// ctx ends when the client goes or the orchestrator stops, of which the SDK does not always tell.
	ctx     context.Context
	message envelope
	client  client
	waiter  rejoin.Waiter
	writer  *refusingWriter
	results *resultWriter
}

type httpRequestKey struct{}

// Routes returns the handlers by the patterns of their routes.
func Routes(services httpkit.Services) map[string]http.Handler {
	server := newServer()
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, StreamKeepAlive: httpkit.KeepAlive,
		// It would refuse a proxy on the same host. An orchestrator without keys has its own protection.
		DisableLocalhostProtection: true,
	})
	serve := func(w http.ResponseWriter, r *http.Request, in httpkit.Admitted) error {
		results := &resultWriter{ResponseWriter: w, ctx: r.Context(), taken: map[string]bool{}}
		h := &httpRequest{Admitted: in, Services: services, ctx: r.Context(), writer: &refusingWriter{ResponseWriter: results}, results: results}
		if err := h.readEnvelope(r); err != nil {
			return err
		}
		defer h.reportResults()
		r.Body = io.NopCloser(bytes.NewReader(in.Body))
		protocol.ServeHTTP(h.writer, r.WithContext(context.WithValue(r.Context(), httpRequestKey{}, h)))
		return nil
	}
	signIn := signIn{services.Auth.Config, services.Links}
	routes := signIn.routes()
	routes["POST /mcp"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		httpkit.Guard{Auth: services.Auth, Refuse: signIn.refuser(r)}.Handle(access.UseMCP, serve).ServeHTTP(w, signIn.accepting(r))
	})
	return routes
}

func newServer() *mcp.Server {
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Extensions: map[string]any{tasksExtension: map[string]any{}}}
	server := mcp.NewServer(&mcp.Implementation{Name: "callyard", Title: "Callyard", Version: "1"},
		&mcp.ServerOptions{Instructions: instructions, Capabilities: capabilities})
	for method := range taskMethods {
		// This only lets the method in. It fails for one that the SDK has come to know itself.
		if err := mcp.AddReceivingCustomMethod(server, method, func(context.Context, *mcp.ServerSession, *taskParams) (mcp.Result, error) {
			return nil, errors.ErrUnsupported
		}); err != nil {
			panic(err)
		}
	}
	server.AddReceivingMiddleware(serveMethods)
	return server
}

// serveMethods takes the place of the SDK's own list of tools, which is the same for every caller and panics on some schemas.
func serveMethods(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		h := ctx.Value(httpRequestKey{}).(*httpRequest)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(h.ctx, cancel)()
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			return h.list(ctx, request.Params)
		case *mcp.CallToolRequest:
			if parent, ok := request.Params.Meta[tracing.Header].(string); ok {
				ctx = tracing.Resume(ctx, parent)
			}
			return h.call(ctx, request)
		case *taskRequest:
			return h.serveTask(ctx, method, request)
		}
		result, err := next(ctx, method, request)
		if initialized, ok := result.(*mcp.InitializeResult); ok && err == nil {
			return h.initialized(initialized), nil
		}
		return result, err
	}
}
