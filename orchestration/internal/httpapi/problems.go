package httpapi

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/query"
)

const (
	problemType    = "application/problem+json"
	maxDetailBytes = 64 << 10
)

// problem is api.Problem in the form that huma sends.
type problem struct {
	api.Problem
	retryAfter time.Duration
}

func (p *problem) Error() string           { return p.Detail }
func (p *problem) GetStatus() int          { return p.Status }
func (*problem) ContentType(string) string { return problemType }

func (p *problem) GetHeaders() http.Header { return httpkit.Headers(p.Status, p.retryAfter) }

func newProblem(code contracts.Code, detail string) *problem {
	return problemWithStatus(httpkit.Status(code), code, detail)
}

func problemWithStatus(status int, code contracts.Code, detail string) *problem {
	return &problem{Problem: api.Problem{Status: status, Title: http.StatusText(status), Code: code, Detail: text.Clip(detail, maxDetailBytes)}}
}

func asProblem(ctx context.Context, err error) *problem {
	refusal := httpkit.Refusal(ctx, err)
	if byEndUser(ctx) {
		refusal = query.RefusalForChat(refusal)
	}
	p := newProblem(refusal.Code, refusal.Message)
	p.retryAfter = refusal.RetryAfter
	return p
}

// problemResponse describes the errors of a route whose answers huma does not describe itself.
func (s *server) problemResponse() *huma.Response {
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[problem](), true, "")
	return &huma.Response{Description: "Error", Content: map[string]*huma.MediaType{problemType: {Schema: schema}}}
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
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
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
