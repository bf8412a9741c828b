// Package httpkit holds what the ways into an orchestrator have in common, so that each keeps the same limits.
package httpkit

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/task"
)

// Admitted is an HTTP request that has passed a [Guard].
type Admitted struct {
	Caller task.Caller
	Body   []byte
	// Wait is how long the caller waits before it is told that the work goes on without it.
	Wait time.Duration
}

// Guard lets callers into an endpoint that speaks somebody else's protocol.
type Guard struct {
	Auth *access.Authenticator
	// Refuse writes an error in that protocol.
	Refuse func(http.ResponseWriter, *contracts.Error)
	// TakesFiles raises the limit on a body to [MaxFileBodyBytes].
	TakesFiles bool
}

// Handle continues the caller's trace, and serves callers who have the right. An error of serve is refused.
func (g Guard) Handle(right access.Right, serve func(http.ResponseWriter, *http.Request, Admitted) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, route, _ := strings.Cut(r.Pattern, " ")
		ctx, span := tracing.Start(tracing.Resume(r.Context(), r.Header.Get(tracing.Header)),
			r.Pattern, trace.SpanKindServer, tracing.Route.String(route))
		defer span.End()
		admitted, err := g.admit(ctx, w, r, right)
		if err == nil {
			err = serve(w, r.WithContext(admitted.Caller.Scope(ctx)), admitted)
		}
		if err != nil {
			refusal := Refusal(ctx, err)
			tracing.Fail(span, refusal.Code)
			g.Refuse(w, refusal)
		}
	})
}

func (g Guard) admit(ctx context.Context, w http.ResponseWriter, r *http.Request, right access.Right) (in Admitted, err error) {
	if in.Caller.Principal, err = g.Auth.IdentifyRequest(ctx, r.Header.Get("Authorization")); err != nil {
		return in, err
	}
	if in.Caller.Principal, err = ActingForHeader(in.Caller.Principal, r.Header); err != nil {
		return in, err
	}
	if err = in.Caller.Needs(right); err != nil {
		return in, err
	}
	if in.Caller.IdempotencyKey = r.Header.Get("Idempotency-Key"); len(in.Caller.IdempotencyKey) > maxKeyBytes {
		return in, contracts.Errorf(contracts.Invalid, "an Idempotency-Key may have %d bytes", maxKeyBytes)
	}
	if in.Wait, err = ParseWait(cmp.Or(r.URL.Query().Get("wait"), defaultWait)); err != nil {
		return in, contracts.Errorf(contracts.Invalid, "wait: %v", err)
	}
	limit := int64(MaxBodyBytes)
	if g.TakesFiles {
		limit = MaxFileBodyBytes
	}
	in.Body, err = ReadBody(w, r, limit)
	return in, err
}
