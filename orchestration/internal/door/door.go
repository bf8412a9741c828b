// Package door holds what the ways into an orchestrator have in common, so that each keeps the same limits.
package door

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/task"
)

// The limits of a request.
const (
	MaxBodyBytes = 1 << 20
	BodyTimeout  = 30 * time.Second

	maxKeyBytes = 256
	maxWait     = 10 * time.Minute
	// defaultWait is well below the minute after which proxies and MCP clients commonly give up.
	defaultWait = 30 * time.Second
)

// Visit is an HTTP request that has been let in.
type Visit struct {
	Caller task.Caller
	Body   []byte
	// Wait is how long the caller waits before it is told that the work goes on without it.
	Wait time.Duration
}

// Guard lets callers into a door that speaks somebody else's protocol.
type Guard struct {
	Auth *access.Authenticator
	// Refuse writes an error in that protocol.
	Refuse func(http.ResponseWriter, *contracts.Error)
}

// Handle continues the caller's trace, and serves callers who have the right. An error of serve is refused.
func (g Guard) Handle(right access.Right, serve func(http.ResponseWriter, *http.Request, Visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, route, _ := strings.Cut(r.Pattern, " ")
		ctx, span := tracing.Start(tracing.Resume(r.Context(), r.Header.Get(tracing.Header)),
			r.Pattern, trace.SpanKindServer, tracing.Route.String(route))
		defer span.End()
		visit, err := g.admit(ctx, w, r, right)
		if err == nil {
			err = serve(w, r.WithContext(ctx), visit)
		}
		if err != nil {
			refusal := Refusal(ctx, err)
			tracing.Fail(span, refusal.Code)
			g.Refuse(w, refusal)
		}
	})
}

func (g Guard) admit(ctx context.Context, w http.ResponseWriter, r *http.Request, right access.Right) (v Visit, err error) {
	if v.Caller.Principal, err = g.Auth.IdentifyRequest(ctx, r.Header.Get("Authorization")); err != nil {
		return v, err
	}
	if err = v.Caller.Needs(right); err != nil {
		return v, err
	}
	if v.Caller.IdempotencyKey = r.Header.Get("Idempotency-Key"); len(v.Caller.IdempotencyKey) > maxKeyBytes {
		return v, contracts.Errorf(contracts.Invalid, "an Idempotency-Key may have %d bytes", maxKeyBytes)
	}
	if v.Wait = defaultWait; r.URL.Query().Has("wait") {
		if v.Wait, err = ParseWait(r.URL.Query().Get("wait")); err != nil {
			return v, contracts.Errorf(contracts.Invalid, "wait: %v", err)
		}
	}
	v.Body, err = readBody(w, r)
	return v, err
}

// ParseWait reads the value of ?wait=.
func ParseWait(written string) (time.Duration, error) {
	wait, err := time.ParseDuration(written)
	if err != nil || wait < 0 || wait > maxWait {
		return 0, contracts.Errorf(contracts.Invalid, "%q is not a duration such as 30s, of at most 10m", text.Clip(written, 100))
	}
	return wait, nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(BodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, contracts.Errorf(contracts.TooLarge, "a body may have %d bytes", MaxBodyBytes)
	case err != nil:
		return nil, contracts.Errorf(contracts.Invalid, "the body did not arrive whole within %s", BodyTimeout)
	case !utf8.Valid(body):
		return nil, contracts.Errorf(contracts.Invalid, "the body is not UTF-8")
	}
	_ = control.SetReadDeadline(time.Time{})
	return bytes.TrimPrefix(body, []byte("\uFEFF")), nil
}
