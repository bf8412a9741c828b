package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/task"
)

type callbackKey struct{}

func (s *server) callbackRoutes() {
	findCall := func(ctx huma.Context) (huma.Context, error) {
		dropQuery(ctx)
		target, err := s.Tasks.FindCallback(ctx.Context(), ctx.Param("call"), ctx.Param("secret"))
		return huma.WithValue(ctx, callbackKey{}, target), err
	}
	keyless(s, findCall, huma.Operation{OperationID: "call-back", Method: http.MethodPost, Path: "/v1/callbacks/{call}/{secret}",
		Summary: "Report the outcome or the progress of an accepted call", MaxBodyBytes: contracts.MaxResultBytes,
		Description: "The tool is given this URL with the call. A report that contradicts the call's outcome gets 409."},
		func(ctx context.Context, in *struct {
			Call   string `path:"call"`
			Secret string `path:"secret"`
			Body   api.CallbackReport
		}) (api.CallbackTaken, error) {
			return s.Tasks.Callback(ctx, ctx.Value(callbackKey{}).(task.CallbackTarget), in.Body)
		})
}
