// Package mcpapi serves MCP clients. Each of their calls is a task with no model.
package mcpapi

import (
	"bytes"
	"context"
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

// httpRequest is one HTTP request. No session is kept, so any replica can serve any request.
type httpRequest struct {
	httpkit.Admitted
	httpkit.Services
	// ctx ends when the client goes or the orchestrator stops, of which the SDK does not always tell.
	ctx     context.Context
	waiter  rejoin.Waiter
	writer  *refusingWriter
	results *resultWriter
}

type httpRequestKey struct{}

// Routes returns the handlers by the patterns of their routes.
func Routes(services httpkit.Services) map[string]http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "callyard", Title: "Callyard", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(serveTools)
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, StreamKeepAlive: httpkit.KeepAlive,
		// It would refuse a proxy on the same host. An orchestrator without keys has its own protection.
		DisableLocalhostProtection: true,
	})
	serve := func(w http.ResponseWriter, r *http.Request, in httpkit.Admitted) error {
		results := &resultWriter{ResponseWriter: w, ctx: r.Context(), taken: map[string]bool{}}
		h := &httpRequest{Admitted: in, Services: services, ctx: r.Context(), writer: &refusingWriter{ResponseWriter: results}, results: results}
		if err := h.readEnvelope(); err != nil {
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

// serveTools takes the place of the SDK's own list, which is the same for every caller and panics on some schemas.
func serveTools(next mcp.MethodHandler) mcp.MethodHandler {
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
		}
		return next(ctx, method, request)
	}
}
