// Package httpapi serves the HTTP API. Its OpenAPI description is generated from the routes.
package httpapi

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const readyTimeout = 2 * time.Second

// Config is what the routes work with.
type Config struct {
	httpkit.Services
	// Routes are the other ways in, by the patterns of their routes. Each checks its own callers.
	Routes map[string]http.Handler
	// Ready names the part that does not work, if there is one.
	Ready func(context.Context) error
	// Metrics answers Prometheus. Like the probes, it needs no key.
	Metrics http.Handler
}

type server struct {
	Config
	api huma.API
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	s := &server{config, humago.New(mux, description())}
	s.api.UseMiddleware(restoreSlashes, traced, s.authorized, s.validBody)
	s.taskRoutes()
	s.eventRoutes()
	s.fileRoutes()
	s.requestRoutes()
	s.catalogRoutes()
	s.toolHistoryRoutes()
	s.evalRunRoutes()
	s.auditRoutes()
	s.checkpointRoutes()
	s.keyRoutes()
	s.userTokenRoutes()
	s.totalRoutes()
	s.lockRoutes()
	s.overviewRoutes()
	s.usageRoutes()
	s.definitionRoutes()
	s.reminderRoutes()
	s.pauseRoutes()
	s.undoRoutes()
	s.callbackRoutes()
	s.triggerRoutes()
	s.connectionRoutes()
	describeInputs(s.api.OpenAPI())

	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", config.Metrics)
	for pattern, handler := range config.Routes {
		mux.Handle(pattern, handler)
	}
	handler := drainUploads(unidentified(hideSlashes(config.Auth.Watch(withProblems(mux)))))
	if config.Auth.Open() {
		handler = localOnly(handler)
	}
	return allowOrigins(config.Auth.EndUsers.Origins, handler)
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(tenancy.All(r.Context()), readyTimeout)
	defer cancel()
	if err := s.Ready(ctx); err != nil {
		writeProblem(w, newProblem(contracts.Unavailable, err.Error()))
		return
	}
	_, _ = io.WriteString(w, "ready\n")
}
