package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// UserID is the end user that a route is about.
type UserID struct {
	User string `path:"user" minLength:"1"`
}

// ListExportedTask is a page of an export. Generated clients know it by this name.
type ListExportedTask struct {
	api.List[api.ExportedTask]
	Connections []api.Connection  `json:"connections,omitempty" doc:"On the first page: the user's connections, without their tokens."`
	UserTokens  []api.MintedToken `json:"user_tokens,omitempty" doc:"On the first page: what is kept of the tokens for the user's browsers."`
}

func (s *server) auditRoutes() {
	route(s, access.Audit, huma.Operation{OperationID: "list-audit", Method: http.MethodGet, Path: "/v1/audit",
		Summary: "List who asked for, allowed and did what, oldest first"}, s.listAudit)
	route(s, access.Audit, huma.Operation{OperationID: "verify-audit", Method: http.MethodGet, Path: "/v1/audit/chains",
		Summary: "Check each task's events against their hashes"},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			Task string `query:"task"`
		}) (api.List[api.Chain], error) {
			return s.Query.Verify(ctx, in.Task, in.page())
		})
	route(s, access.Audit, huma.Operation{OperationID: "list-recorded-calls", Method: http.MethodGet, Path: "/v1/audit/calls",
		Summary:     "List calls as policy saw them, with what became of each, oldest first",
		Description: "A page may hold fewer than its limit, or none, and still have a next."},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			Since   time.Time `query:"since"`
			Until   time.Time `query:"until"`
			Call    string    `query:"call" doc:"Only this call. It may be that of a dry run or an evaluation."`
			Origins bool      `query:"origins" doc:"Also trace the arguments of calls that no rule asked about. It reads the past of each one's task."`
		}) (api.List[api.RecordedCall], error) {
			return s.Query.RecordedCalls(ctx, query.CallFilter{Since: in.Since, Until: in.Until, Call: in.Call, Origins: in.Origins}, in.page())
		})
	route(s, access.Audit, huma.Operation{OperationID: "export-user", Method: http.MethodGet, Path: "/v1/users/{user}/export",
		Summary: "Export all that is stored of an end user"},
		func(ctx context.Context, in *struct {
			UserID
			Paging
			Tenanted
		}) (page ListExportedTask, err error) {
			if page.List, err = s.Query.Export(ctx, in.User, in.page()); err == nil && in.Cursor == "" {
				page.Connections, err = s.Query.ExportConnections(ctx, in.User)
			}
			if err == nil && in.Cursor == "" {
				page.UserTokens, err = s.Query.ExportUserTokens(ctx, in.User)
			}
			return page, err
		})
	route(s, access.Erase, huma.Operation{OperationID: "erase-user", Method: http.MethodDelete, Path: "/v1/users/{user}",
		Summary: "Erase an end user's tasks and connections"},
		func(ctx context.Context, in *struct {
			UserID
			Tenanted
		}) (api.Erasure, error) {
			return s.Tasks.EraseUser(ctx, in.User, callerOf(ctx).Name)
		})
	route(s, access.Erase, huma.Operation{OperationID: "erase-task", Method: http.MethodDelete, Path: "/v1/tasks/{id}",
		Summary: "Cancel a task's open work, and remove its content"},
		func(ctx context.Context, in *taskInput) (api.Task, error) {
			pending, err := s.Tasks.Erase(ctx, in.ID, callerOf(ctx).Name)
			if err != nil {
				return api.Task{}, err
			}
			erased, err := s.Query.Await(ctx, in.ID, in.wait)
			erased.ErasurePending = pending
			return erased, err
		})
}

func (s *server) listAudit(ctx context.Context, in *struct {
	Paging
	Tenanted
	Since  time.Time `query:"since"`
	Until  time.Time `query:"until"`
	Task   string    `query:"task"`
	Tool   string    `query:"tool"`
	Agent  string    `query:"agent"`
	Person string    `query:"person" doc:"Who sent, decided, edited, cancelled, erased, applied, paused or resumed."`

	NewestFirst        bool `query:"newest_first"`
	WithoutEvaluations bool `query:"without_evaluations" doc:"Leave out the tasks of evaluations."`
}) (api.List[api.AuditEntry], error) {
	filter := query.AuditFilter{
		Since: in.Since, Until: in.Until, Task: in.Task, Tool: in.Tool, Agent: in.Agent, Person: in.Person, NewestFirst: in.NewestFirst,
		WithoutEvaluations: in.WithoutEvaluations,
	}
	return s.Query.Audit(ctx, filter, in.page())
}
