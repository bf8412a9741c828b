package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.opentelemetry.io/otel/trace"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// neededRights is the key of an operation's metadata. The caller needs one of them, so an operation without any is refused to everyone.
const neededRights = "rights"

// checkedBy is the key of an [ownCheck], which takes the place of the rights.
const checkedBy = "check"

type ownCheck func(huma.Context) (huma.Context, error)

// orEvaluator is the metadata of a route that an evaluator may take too, for their own evaluations.
var orEvaluator = map[string]any{neededRights: []access.Right{access.Evaluate}}

// caller is a principal, with the right that the route needs.
type caller struct {
	access.Principal
	right access.Right
}

type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

func (c caller) onlySubmitters() []string { return c.OnlySubmitters(c.right) }

func (s *server) authorized(ctx huma.Context, next func(huma.Context)) {
	check, hasOwn := ctx.Operation().Metadata[checkedBy].(ownCheck)
	if hasOwn { // its secret says which task or trigger it is about
		ctx = huma.WithContext(ctx, tenancy.All(ctx.Context()))
	} else {
		check = s.checkRights
	}
	admitted, err := check(ctx)
	if err != nil {
		_, w := humago.Unwrap(ctx)
		writeProblem(w, asProblem(ctx.Context(), err))
		return
	}
	next(admitted)
}

func (s *server) checkRights(ctx huma.Context) (huma.Context, error) {
	rights, _ := ctx.Operation().Metadata[neededRights].([]access.Right)
	principal, err := s.identify(ctx)
	if r, _ := humago.Unwrap(ctx); err == nil {
		principal, err = httpkit.ActingForHeader(principal, r.Header)
	}
	if err = cmp.Or(err, principal.Needs(rights...)); err != nil {
		return nil, err
	}
	ctx = huma.WithContext(ctx, principal.Scope(ctx.Context()))
	return huma.WithValue(ctx, callerKey{}, caller{principal, rights[0]}), nil
}

func (s *server) reachable(ctx context.Context, id string) error {
	return s.Query.Reachable(ctx, callerOf(ctx).Principal, callerOf(ctx).right, id)
}

// unidentified keeps a request from every tenant's rows, until its route has found out who asks.
func unidentified(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(tenancy.Nobody(r.Context())))
	})
}

// hasOwnSecret matches the routes that a service outside must reach, as through a tunnel to a developer's machine.
var hasOwnSecret = regexp.MustCompile(`^/(v1/(callbacks/\w+/\w+|triggers/[\w-]+)|slack/actions)$`)

// localOnly protects an API without keys from the web pages in its user's browser.
func localOnly(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost && hasOwnSecret.MatchString(r.URL.EscapedPath()):
			next.ServeHTTP(w, r)
		case !loopback.IsHost((&url.URL{Host: r.Host}).Hostname()):
			writeProblem(w, newProblem(contracts.Forbidden, "without authentication, only requests to a loopback host are served"))
		case crossOrigin.Check(r) != nil && !fromListedOrigin(r):
			writeProblem(w, newProblem(contracts.Forbidden, "without authentication, cross-origin requests are refused"))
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
