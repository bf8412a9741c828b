package httpapi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

const (
	problemType    = "application/problem+json"
	maxDetailBytes = 64 << 10
)

var statusOf = map[contracts.Code]int{
	contracts.Invalid:             http.StatusUnprocessableEntity,
	contracts.InvalidArguments:    http.StatusUnprocessableEntity,
	contracts.UnknownAgent:        http.StatusUnprocessableEntity,
	contracts.UnknownTool:         http.StatusUnprocessableEntity,
	contracts.IdempotencyMismatch: http.StatusUnprocessableEntity,
	contracts.NotFound:            http.StatusNotFound,
	contracts.Conflict:            http.StatusConflict,
	contracts.RequestClosed:       http.StatusConflict,
	contracts.StillRunning:        http.StatusConflict,
	contracts.TooLarge:            http.StatusRequestEntityTooLarge,
	contracts.Overloaded:          http.StatusTooManyRequests,
	contracts.Unauthenticated:     http.StatusUnauthorized,
	contracts.Denied:              http.StatusForbidden,
	contracts.Forbidden:           http.StatusForbidden,
}

// problem is api.Problem in the form that huma sends.
type problem api.Problem

func (p *problem) Error() string           { return p.Detail }
func (p *problem) GetStatus() int          { return p.Status }
func (*problem) ContentType(string) string { return problemType }

func (p *problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {"1"}}
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

func newProblem(code contracts.Code, detail string) *problem {
	return problemWithStatus(cmp.Or(statusOf[code], http.StatusServiceUnavailable), code, detail)
}

func problemWithStatus(status int, code contracts.Code, detail string) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Code: code, Detail: text.Clip(detail, maxDetailBytes)}
}

// asProblem passes a refusal on. Any other error is the infrastructure's, and goes to the log.
func asProblem(ctx context.Context, err error) *problem {
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		return newProblem(refusal.Code, refusal.Message)
	}
	if ctx.Err() == nil {
		slog.ErrorContext(ctx, "a request failed", "error", err)
	}
	return newProblem(contracts.Unavailable, "the database did not answer; try again, with the same Idempotency-Key if there was one")
}

// huma takes these settings as globals only.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var details []string
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				details = append(details, detail.Location+": "+detail.Message)
			} else if cause != nil {
				details = append(details, cause.Error())
			}
		}
		code := contracts.Invalid
		switch {
		case status == http.StatusRequestEntityTooLarge:
			code = contracts.TooLarge
		case status == http.StatusUnsupportedMediaType:
			details = append(details, "send Content-Type: application/json")
		case status >= http.StatusInternalServerError:
			code = contracts.Unavailable
		}
		return problemWithStatus(status, code, cmp.Or(strings.Join(details, "; "), message))
	}
}

func writeProblem(w http.ResponseWriter, p *problem) {
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = writeJSON(w, p)
}

// withProblems answers a request that matches no route with a problem, where the mux would send plain text.
func withProblems(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
			return
		}
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			other := *r
			other.Method = method
			if _, pattern := mux.Handler(&other); pattern != "" {
				w.Header().Add("Allow", method)
			}
		}
		if w.Header().Get("Allow") != "" {
			writeProblem(w, problemWithStatus(http.StatusMethodNotAllowed, contracts.Invalid, "this route does not take "+r.Method))
			return
		}
		writeProblem(w, newProblem(contracts.NotFound, "there is no such route; /openapi.json lists them"))
	})
}
