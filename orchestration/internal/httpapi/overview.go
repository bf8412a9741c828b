package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (s *server) overviewRoutes() {
	route(s, access.ReadOverview, huma.Operation{OperationID: "get-overview", Method: http.MethodGet, Path: "/v1/overview",
		Summary: "Add up the tasks, waits, errors, approval times and cost of a period, over time and by agent"},
		func(ctx context.Context, in *struct {
			Tenanted
			Period string `query:"period" default:"day" enum:"day,week,month" doc:"24 hours, 7 days or 30 days."`
			Agent  string `query:"agent" doc:"Only this agent's tasks."`
		}) (api.Overview, error) {
			return s.Query.Overview(ctx, in.Period, in.Agent)
		})
}
