package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (s *server) undoRoutes() {
	// No route refers to the report, since a task's output may be any value.
	s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[api.UndoReport](), true, "")
	route(s, access.Submit, huma.Operation{OperationID: "undo-task", Method: http.MethodPost, Path: "/v1/tasks/{id}/undo",
		Summary: "Take back what a task has done", DefaultStatus: http.StatusCreated,
		Description: "The answer is the task that makes the undo calls. Once it is completed, its output is an UndoReport."}, s.undoTask)
}

func (s *server) undoTask(ctx context.Context, in *struct {
	TaskID
	Starting
	Body *api.NewUndo
}) (api.Task, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return api.Task{}, err
	}
	id, err := s.Tasks.Undo(ctx, in.caller(ctx), in.ID, *cmp.Or(in.Body, &api.NewUndo{}))
	if err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, id, in.wait)
}
