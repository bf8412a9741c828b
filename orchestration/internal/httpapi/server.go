// Package httpapi is the HTTP door onto the use cases. Its OpenAPI description is generated from the routes.
package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/door"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/task"
)

const readyTimeout = 2 * time.Second

// Config is what the routes work with.
type Config struct {
	Tasks *task.Service
	Auth  *access.Authenticator
	// Doors are the other ways in, by the patterns of their routes. Each checks its own callers.
	Doors map[string]http.Handler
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
	s.api.UseMiddleware(traced, s.authorized)
	s.taskRoutes()
	s.eventRoutes()
	s.requestRoutes()
	s.catalogRoutes()
	s.auditRoutes()
	s.definitionRoutes()
	s.reminderRoutes()
	describeInputs(s.api.OpenAPI())

	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", config.Metrics)
	for pattern, handler := range config.Doors {
		mux.Handle(pattern, handler)
	}
	if config.Auth.Open() {
		return localOnly(withProblems(mux))
	}
	return withProblems(mux)
}

func writeJSON(w io.Writer, v any) error {
	body, err := jsonx.Marshal(v)
	if err == nil {
		_, err = w.Write(append(body, '\n'))
	}
	return err
}

func readJSON(body []byte, v any) error {
	if !utf8.Valid(body) {
		return errors.New("the body is not UTF-8")
	}
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), v); err != nil {
		return fmt.Errorf("malformed JSON: %w", err)
	}
	return nil
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if err := s.Ready(ctx); err != nil {
		writeProblem(w, newProblem(contracts.Unavailable, err.Error()))
		return
	}
	_, _ = io.WriteString(w, "ready\n")
}

// body is an answer in JSON.
type body[T any] struct{ Body T }

// route registers an operation that needs the given right, and answers in JSON.
func route[In, Out any](s *server, right access.Right, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	register(s, right, op, func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := handle(ctx, in)
		return &body[Out]{out}, err
	})
}

func register[In, Out any](s *server, right access.Right, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	others, _ := op.Metadata[neededRights].([]access.Right)
	op.Metadata = map[string]any{neededRights: append([]access.Right{right}, others...)}
	op.MaxBodyBytes, op.BodyReadTimeout = cmp.Or(op.MaxBodyBytes, door.MaxBodyBytes), door.BodyTimeout
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, asProblem(ctx, err)
		}
		return out, nil
	})
}

// Paging are the parameters of every list.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next of the previous page."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (p Paging) page() record.Page { return record.Page{Cursor: p.Cursor, Limit: p.Limit} }
