package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// KeyID is the stored key that a route is about.
type KeyID struct {
	ID string `path:"id"`
}

func (s *server) keyRoutes() {
	route(s, access.CreateKeys, huma.Operation{OperationID: "create-key", Method: http.MethodPost, Path: "/v1/keys",
		Summary: "Create an API key, and show its secret once", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, in *body[api.NewKey]) (api.CreatedKey, error) {
			return s.Keys.Create(ctx, callerOf(ctx).Principal, in.Body, "")
		})
	route(s, access.ListKeys, huma.Operation{OperationID: "list-keys", Method: http.MethodGet, Path: "/v1/keys",
		Summary:     "List the API keys, without their secrets",
		Description: "The first page begins with those of the orchestrator's file, which do not count towards its limit."},
		func(ctx context.Context, in *Paging) (api.List[api.Key], error) {
			return s.Keys.List(ctx, in.page())
		})
	route(s, access.CreateKeys, huma.Operation{OperationID: "expire-key", Method: http.MethodPost, Path: "/v1/keys/{id}/expiry",
		Summary: "Set when a key stops working"},
		func(ctx context.Context, in *struct {
			KeyID
			Body api.KeyExpiry
		}) (api.Key, error) {
			return s.Keys.Expire(ctx, callerOf(ctx).Principal, in.ID, in.Body.ExpiresAt)
		})
	route(s, access.RevokeKeys, huma.Operation{OperationID: "revoke-key", Method: http.MethodDelete, Path: "/v1/keys/{id}",
		Summary: "End a key, on every replica"},
		func(ctx context.Context, in *KeyID) (api.Key, error) {
			return s.Keys.Revoke(ctx, callerOf(ctx).Principal, in.ID)
		})
}
