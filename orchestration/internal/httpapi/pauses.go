package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/task"
)

func (s *server) pauseRoutes() {
	route(s, access.Pause, huma.Operation{OperationID: "create-pause", Method: http.MethodPost, Path: "/v1/pauses",
		Summary: "Keep matching calls from starting, on every replica", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, in *struct {
			IdempotencyKey string `header:"Idempotency-Key" maxLength:"256" doc:"While the pause holds, a repeat with the same key and body gets it again."`
			Body           api.NewPause
		}) (api.Paused, error) {
			return s.Tasks.Pause(ctx, task.Caller{Principal: callerOf(ctx).Principal, IdempotencyKey: in.IdempotencyKey}, in.Body)
		})
	route(s, access.ReadCatalog, huma.Operation{OperationID: "list-pauses", Method: http.MethodGet, Path: "/v1/pauses",
		Summary: "List the pauses that hold, oldest first"},
		func(ctx context.Context, _ *Tenanted) (api.List[api.Pause], error) {
			return listOf(s.Query.Pauses(ctx, callerOf(ctx).Principal))
		})
	route(s, access.Pause, huma.Operation{OperationID: "resume", Method: http.MethodDelete, Path: "/v1/pauses/{id}",
		Summary: "End a pause, so that its calls go on"},
		func(ctx context.Context, in *struct {
			ID     string `path:"id"`
			Reason string `query:"reason" maxLength:"1000" doc:"Why, for the audit trail."`
		}) (api.Pause, error) {
			return s.Tasks.Resume(ctx, callerOf(ctx).Principal, in.ID, in.Reason)
		})
}
