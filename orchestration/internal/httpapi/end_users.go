package httpapi

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
)

// endUserRoutes are all that take an end user's token, each with the parameters that it may have. A filter could give away
// what the chat view hides, so a new one is refused like a new route. Every other way in refuses the token when it asks who calls.
var endUserRoutes = map[string][]string{
	"POST /v1/tasks":               {"wait"},
	"POST /v1/tasks/{id}/messages": {"wait"},
	"GET /v1/tasks":                {"cursor", "limit", "status"},
	"GET /v1/tasks/{id}":           {"wait"},
	"GET /v1/tasks/{id}/events":    {"cursor", "limit", "view"},
	"GET /v1/requests":             {"cursor", "limit", "status", "kind", "task"},
	"GET /v1/requests/{id}":        {},
	"POST /v1/requests/{id}":       {},
}

// identify returns the holder of a request's credential.
func (s *server) identify(ctx huma.Context) (access.Principal, error) {
	authorization, address := ctx.Header("Authorization"), ctx.URL()
	allowed, forEndUsers := endUserRoutes[ctx.Operation().Method+" "+ctx.Operation().Path]
	if !forEndUsers || !access.HasUserToken(authorization) {
		return s.Auth.IdentifyRequest(ctx.Context(), authorization)
	}
	for name, values := range address.Query() {
		if !slices.Contains(allowed, name) && !slices.Equal(values, []string{""}) {
			return access.Principal{}, contracts.Errorf(contracts.Forbidden, "an end user's token cannot set the parameter %q", name)
		}
	}
	return s.Auth.IdentifyEndUser(ctx.Context(), authorization)
}

func byEndUser(ctx context.Context) bool {
	by, _ := ctx.Value(callerKey{}).(caller)
	return by.EndUser != nil
}

// checkTaskOfEndUser confines an end user's list of requests to one of their tasks.
func (s *server) checkTaskOfEndUser(ctx context.Context, task string) error {
	if !byEndUser(ctx) {
		return nil
	} else if task == "" {
		return contracts.Errorf(contracts.Invalid, "an end user's token lists the requests of one task; name it with ?task=")
	}
	return s.reachable(ctx, task)
}
