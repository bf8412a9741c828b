package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

func (s *server) totalRoutes() {
	route(s, access.Audit, huma.Operation{OperationID: "list-totals", Method: http.MethodGet, Path: "/v1/totals",
		Summary: "List where each total stands, for each key"},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			Name string `query:"name" doc:"Only this total."`
			Key  string `query:"key" doc:"Only this key, in the totals that have keys."`
		}) (api.List[api.Total], error) {
			return s.Query.Totals(ctx, query.TotalFilter{Name: in.Name, Key: in.Key}, in.page())
		})
}
