package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/orchestration/internal/access"
)

// EvalRunID is the stored run that a route is about.
type EvalRunID struct {
	ID string `path:"id"`
}

func (s *server) evalRunRoutes() {
	route(s, access.Evaluate, huma.Operation{OperationID: "store-eval-run", Method: http.MethodPost, Path: "/v1/eval-runs",
		Summary: "Store the report of an evaluation", DefaultStatus: http.StatusCreated, MaxBodyBytes: eval.MaxReportBytes},
		func(ctx context.Context, in *body[api.NewEvalRun]) (api.EvalRun, error) {
			return s.EvalRuns.Store(ctx, callerOf(ctx).Principal, in.Body)
		})
	route(s, access.Audit, huma.Operation{OperationID: "list-eval-runs", Method: http.MethodGet, Path: "/v1/eval-runs",
		Summary: "List the stored runs of evaluations, newest first", Metadata: orEvaluator},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			Suite string `query:"suite"`
		}) (api.List[api.EvalRun], error) {
			return s.EvalRuns.List(ctx, callerOf(ctx).Principal, in.Suite, in.page())
		})
	route(s, access.Audit, huma.Operation{OperationID: "get-eval-run", Method: http.MethodGet, Path: "/v1/eval-runs/{id}",
		Summary: "Get a stored run with its report", Metadata: orEvaluator},
		func(ctx context.Context, in *EvalRunID) (api.EvalRun, error) {
			return s.EvalRuns.Get(ctx, callerOf(ctx).Principal, in.ID)
		})
	route(s, access.Audit, huma.Operation{OperationID: "compare-eval-runs", Method: http.MethodGet, Path: "/v1/eval-runs/{id}/comparison",
		Summary: "Say how a stored run differs from another", Metadata: orEvaluator},
		func(ctx context.Context, in *struct {
			EvalRunID
			Baseline string `query:"baseline" required:"true" doc:"The other run."`
		}) (api.EvalComparison, error) {
			return s.EvalRuns.Compare(ctx, callerOf(ctx).Principal, in.Baseline, in.ID)
		})
	route(s, access.Evaluate, huma.Operation{OperationID: "delete-eval-run", Method: http.MethodDelete, Path: "/v1/eval-runs/{id}",
		Summary: "Delete a stored run, and leave its tasks"},
		func(ctx context.Context, in *EvalRunID) (api.EvalRun, error) {
			return s.EvalRuns.Delete(ctx, callerOf(ctx).Principal, in.ID)
		})
}
