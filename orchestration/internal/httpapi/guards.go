package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
)

// neededRight is the key of an operation's metadata. An operation without it is refused to everyone.
const neededRight = "right"

// caller is a principal, with the reach of the right that the route needs.
type caller struct {
	access.Principal
	reach access.Reach
}

type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

// onlySubmitter is whose tasks the caller is confined to, or "" for none.
func (c caller) onlySubmitter() string {
	if c.reach == access.All {
		return ""
	}
	return c.Name
}

func (s *server) authorized(ctx huma.Context, next func(huma.Context)) {
	right, _ := ctx.Operation().Metadata[neededRight].(access.Right)
	scheme, key, _ := strings.Cut(ctx.Header("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		key = ""
	}
	principal, err := s.Keys.Identify(key)
	if err == nil && principal.Reach(right) == access.None {
		err = contracts.Errorf(contracts.Forbidden, "%s has no role that may %s", principal.Name, right)
	}
	if err != nil {
		_, w := humago.Unwrap(ctx)
		writeProblem(w, asProblem(ctx.Context(), err))
		return
	}
	next(huma.WithValue(ctx, callerKey{}, caller{principal, principal.Reach(right)}))
}

// reachable fails if the task does not exist, and in the same way if it is not the caller's to see.
func (s *server) reachable(ctx context.Context, id string) error {
	task, err := s.Tasks.Record.Task(ctx, id)
	if only := callerOf(ctx).onlySubmitter(); err == nil && only != "" && only != task.Submitter {
		return contracts.Errorf(contracts.NotFound, "there is no task %q", id)
	}
	return err
}

// localOnly protects an API without keys from the web pages in its user's browser.
func localOnly(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !loopback.IsHost((&url.URL{Host: r.Host}).Hostname()):
			writeProblem(w, newProblem(contracts.Forbidden, "without auth.keys, only requests to a loopback host are served"))
		case crossOrigin.Check(r) != nil:
			writeProblem(w, newProblem(contracts.Forbidden, "without auth.keys, cross-origin requests are refused"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// traced opens the span with which a message's trace begins, or continues the client's.
func traced(ctx huma.Context, next func(huma.Context)) {
	op := ctx.Operation()
	spanned, span := tracing.Start(tracing.Resume(ctx.Context(), ctx.Header(tracing.Header)),
		op.Method+" "+op.Path, trace.SpanKindServer, tracing.Route.String(op.Path))
	defer span.End()
	ctx = huma.WithContext(ctx, spanned)
	next(ctx)
	span.SetAttributes(tracing.HTTPStatus.Int(ctx.Status()))
}
