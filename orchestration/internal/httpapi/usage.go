package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

func (s *server) usageRoutes() {
	route(s, access.Audit, huma.Operation{OperationID: "list-usage", Method: http.MethodGet, Path: "/v1/usage",
		Summary: "Add up the tokens that models have used, and their cost"},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			By    string `query:"by" default:"agent" enum:"agent,model,user,tenant,day"`
			Since string `query:"since" format:"date" doc:"The first day that counts, in UTC."`
			Until string `query:"until" format:"date" doc:"The last day that counts."`
			Agent string `query:"agent" doc:"Only this agent's tasks."`
			User  string `query:"user" doc:"Only this user's tasks."`
		}) (api.List[api.UsageTotal], error) {
			return s.Query.Usage(ctx, query.UsageFilter{By: in.By, Since: in.Since, Until: in.Until, Agent: in.Agent, User: in.User}, in.page())
		})
}
