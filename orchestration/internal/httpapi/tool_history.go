package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// ToolPage is a page of one of a tool's lists.
type ToolPage struct {
	Name string `path:"name"`
	Paging
}

func (s *server) toolHistoryRoutes() {
	route(s, access.ReadCatalog, huma.Operation{OperationID: "list-tool-versions", Method: http.MethodGet, Path: "/v1/tools/{name}/versions",
		Summary: "List the definitions that workers have registered for a tool, newest first", Description: "A page holds at most 20."},
		func(ctx context.Context, in *ToolPage) (api.List[api.ToolVersion], error) {
			return s.Query.ToolVersions(ctx, in.Name, in.page())
		})
	route(s, access.ReadCatalog, huma.Operation{OperationID: "list-tool-workers", Method: http.MethodGet, Path: "/v1/tools/{name}/workers",
		Summary: "List the workers that serve a tool"},
		func(ctx context.Context, in *ToolPage) (api.List[api.ToolWorker], error) {
			return s.Query.ToolWorkers(ctx, in.Name, in.page())
		})
	route(s, access.ReadTasks, huma.Operation{OperationID: "list-tool-failures", Method: http.MethodGet, Path: "/v1/tools/{name}/failures",
		Summary: "List a tool's failed attempts, the newest task's first", Description: "It has only the tasks that the caller may read, and no evaluations."},
		func(ctx context.Context, in *struct {
			ToolPage
			Tenanted
		}) (api.List[api.ToolFailure], error) {
			return s.Query.ToolFailures(ctx, callerOf(ctx).Principal, in.Name, in.page())
		})
}
