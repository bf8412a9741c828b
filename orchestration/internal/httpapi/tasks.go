package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/task"
)

// Waiting is the parameter of every route that answers a task.
type Waiting struct {
	Wait string `query:"wait" example:"30s" doc:"Answer once the status is not running, or after this long. At most 10m."`

	wait time.Duration
}

// Resolve refuses a bad wait before anything has been changed.
func (w *Waiting) Resolve(huma.Context) []error {
	if w.Wait == "" {
		return nil
	}
	var err error
	if w.wait, err = httpkit.ParseWait(w.Wait); err != nil {
		return []error{&huma.ErrorDetail{Location: "query.wait", Message: err.Error()}}
	}
	return nil
}

// Starting are the parameters of every route that starts or stops something.
type Starting struct {
	Waiting
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"256" doc:"A repeat with the same key and body joins the first request's task."`
}

func (s Starting) caller(ctx context.Context) task.Caller {
	return task.Caller{Principal: callerOf(ctx).Principal, IdempotencyKey: s.IdempotencyKey}
}

// TaskID is the task that a route is about.
type TaskID struct {
	ID string `path:"id"`
}

func (s *server) taskRoutes() {
	route(s, access.Submit, huma.Operation{OperationID: "create-task", Method: http.MethodPost, Path: "/v1/tasks",
		Summary: "Start a conversation", Metadata: orEvaluator, DefaultStatus: http.StatusCreated}, s.createTask)
	route(s, access.Submit, huma.Operation{OperationID: "create-call", Method: http.MethodPost, Path: "/v1/calls",
		Summary: "Run one call with no model", DefaultStatus: http.StatusCreated}, s.createCall)
	route(s, access.Submit, huma.Operation{OperationID: "send-message", Method: http.MethodPost, Path: "/v1/tasks/{id}/messages",
		Summary: "Continue a conversation", Metadata: orEvaluator}, s.sendMessage)
	route(s, access.Cancel, huma.Operation{OperationID: "cancel-task", Method: http.MethodPost, Path: "/v1/tasks/{id}/cancel",
		Summary: "Stop work on the latest message", Metadata: orEvaluator}, s.cancelTask)
	route(s, access.Cancel, huma.Operation{OperationID: "cancel-tasks", Method: http.MethodPost, Path: "/v1/cancellations",
		Summary: "Cancel the tasks of an agent, a user, a tool or a tenant, a page at a time", Metadata: orEvaluator}, s.cancelTasks)
	route(s, access.ReadTasks, huma.Operation{OperationID: "get-task", Method: http.MethodGet, Path: "/v1/tasks/{id}",
		Summary: "Get a task", Metadata: orEvaluator}, s.getTask)
	route(s, access.ReadTasks, huma.Operation{OperationID: "list-tasks", Method: http.MethodGet, Path: "/v1/tasks",
		Summary: "List or search tasks, newest first", Metadata: orEvaluator,
		Description: "With text, user_contains, tool or decision, a page may hold fewer than its limit, or none, and still have a next."}, s.listTasks)
	route(s, access.ReadTasks, huma.Operation{OperationID: "get-prompt", Method: http.MethodGet, Path: "/v1/tasks/{id}/prompts/{seq}",
		Summary: "Rebuild the body that was sent for a model.request event", Metadata: orEvaluator}, s.getPrompt)
	route(s, access.ReadTasks, huma.Operation{OperationID: "get-result", Method: http.MethodGet, Path: "/v1/tasks/{id}/calls/{call}/result",
		Summary: "Get the whole result of a call", Metadata: orEvaluator}, s.getResult)
}

func (s *server) createTask(ctx context.Context, in *struct {
	Starting
	Body api.NewTask
}) (api.Task, error) {
	id, err := s.Tasks.Submit(ctx, in.caller(ctx), in.Body)
	if err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, id, in.wait)
}

func (s *server) createCall(ctx context.Context, in *struct {
	Starting
	Body api.NewCall
}) (api.Task, error) {
	id, err := s.Tasks.Call(ctx, in.caller(ctx), in.Body)
	if err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, id, in.wait)
}

func (s *server) sendMessage(ctx context.Context, in *struct {
	TaskID
	Starting
	Body api.NewMessage
}) (api.Task, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return api.Task{}, err
	}
	if err := s.Tasks.Send(ctx, in.caller(ctx), in.ID, in.Body); err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, in.ID, in.wait)
}

type taskInput struct {
	TaskID
	Waiting
}

func (s *server) cancelTask(ctx context.Context, in *struct {
	TaskID
	Starting
}) (api.Task, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return api.Task{}, err
	}
	if err := s.Tasks.Cancel(ctx, in.caller(ctx), in.ID); err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, in.ID, in.wait)
}

func (s *server) cancelTasks(ctx context.Context, in *struct{ Body api.CancelTasks }) (api.List[api.CancelledTask], error) {
	return s.Tasks.CancelMany(ctx, callerOf(ctx).Principal, in.Body)
}

func (s *server) getTask(ctx context.Context, in *taskInput) (api.Task, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return api.Task{}, err
	}
	return s.Query.Await(ctx, in.ID, in.wait)
}

func (s *server) getPrompt(ctx context.Context, in *struct {
	TaskID
	Seq   int64 `path:"seq"`
	Check int   `query:"check" minimum:"0" doc:"One of the requests that checked the reply's calls, counted from 1."`
}) (json.RawMessage, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return nil, err
	}
	return s.Query.Prompt(ctx, in.ID, in.Seq, in.Check)
}

func (s *server) getResult(ctx context.Context, in *struct {
	TaskID
	Call string `path:"call"`
}) (api.Value, error) {
	if err := s.reachable(ctx, in.ID); err != nil {
		return nil, err
	}
	return s.Query.Result(ctx, in.ID, in.Call)
}
