package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (s *server) lockRoutes() {
	route(s, access.ListLocks, huma.Operation{OperationID: "list-locks", Method: http.MethodGet, Path: "/v1/locks",
		Summary: "List which call has each lock, and which wait for it"},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			Awaited bool `query:"awaited" doc:"Only the locks for which a call waits."`
		}) (api.List[api.Lock], error) {
			return s.Query.Locks(ctx, in.Awaited, in.page())
		})
}
