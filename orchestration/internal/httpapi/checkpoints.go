package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// checkpointRoutes give a client what it needs to check the signatures itself.
func (s *server) checkpointRoutes() {
	route(s, access.ReadCheckpoints, huma.Operation{OperationID: "list-checkpoints", Method: http.MethodGet, Path: "/v1/audit/checkpoints",
		Summary: "List the signed checkpoints, oldest first"},
		func(ctx context.Context, in *Paging) (api.List[api.Checkpoint], error) {
			return s.Query.Checkpoints(ctx, in.page())
		})
	route(s, access.ReadCheckpoints, huma.Operation{OperationID: "list-signed-tasks", Method: http.MethodGet, Path: "/v1/audit/signed-tasks",
		Summary: "List every task as it is now, with what has been signed of it"},
		func(ctx context.Context, in *struct {
			Paging
			Through int64 `query:"through" minimum:"0" doc:"The number of the last checkpoint whose heads are wanted."`
		}) (api.List[api.SignedTask], error) {
			return s.Query.SignedTasks(ctx, in.Through, in.page())
		})
	route(s, access.ReadCheckpoints, huma.Operation{OperationID: "list-signed-keys", Method: http.MethodGet, Path: "/v1/audit/signed-keys",
		Summary:     "List the stored API keys that work, with what vouches for each",
		Description: "A page may hold fewer than its limit, or none, and still have a next."},
		func(ctx context.Context, in *Paging) (api.List[api.SignedKey], error) {
			return s.Query.SignedKeys(ctx, in.page())
		})
}
