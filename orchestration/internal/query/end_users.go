package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/state"
)

// hiddenFrom reports whether an end user's token does not reach a task of its backend. A trial is never the user's.
func hiddenFrom(by access.Principal, task state.Task) bool {
	return by.EndUser != nil && (!task.IsReal() || task.Tenant != by.Tenant || !by.EndUser.Owns(task.User, task.Agent, task.Context))
}

// TasksOfEndUser lists the tasks that a token reaches, newest first. A page may be short and still have a successor.
func (s *Service) TasksOfEndUser(ctx context.Context, by access.Principal, status string, page Page) (api.List[api.Task], error) {
	filter := TaskFilter{Status: status, User: by.EndUser.User, Agent: by.EndUser.Agent, Submitters: by.OnlySubmitters(access.ReadTasks)}
	// The record cannot compare contexts, so it is asked for enough that the others rarely leave the page short.
	stored, err := s.record.Tasks(ctx, filter, Page{Cursor: page.Cursor, Limit: max(page.Limit, 100)})
	if err != nil {
		return api.List[api.Task]{}, err
	}
	own := slices.DeleteFunc(stored.Items, func(task state.Task) bool { return hiddenFrom(by, task) })
	if len(own) > page.Limit {
		own, stored.Next = own[:page.Limit], own[page.Limit-1].ID
	}
	views, err := s.views(ctx, own...)
	return api.List[api.Task]{Items: views, Next: stored.Next}, err
}

// InChatView returns what an end user may see of an answer. As with events, it lists what is let through.
func InChatView[T any](answer T) (T, error) {
	switch whole := any(&answer).(type) {
	case *api.Task:
		*whole = taskForChat(*whole)
	case *api.Request:
		*whole = requestForChat(*whole)
	case interface{ Tasks() []api.Task }:
		for i, task := range whole.Tasks() {
			whole.Tasks()[i] = taskForChat(task)
		}
	case *api.List[api.Request]:
		for i, request := range whole.Items {
			whole.Items[i] = requestForChat(request)
		}
	default:
		var nothing T
		return nothing, fmt.Errorf("%T has no chat view", answer)
	}
	return answer, nil
}

func taskForChat(task api.Task) api.Task {
	view := api.Task{
		ID: task.ID, Agent: task.Agent, User: task.User, TimeZone: task.TimeZone, Status: task.Status, Output: task.Output,
		WaitingFor: []api.Wait{}, LastEvent: task.LastEvent, CreatedAt: task.CreatedAt, UpdatedAt: task.UpdatedAt,
	}
	if task.Error != nil {
		view.Error = new(failureForChat(task.Error.Code))
	}
	for _, wait := range task.WaitingFor {
		switch kind := api.RequestKind(wait.Kind); {
		case state.IsForUser(kind):
			view.WaitingFor = append(view.WaitingFor, api.Wait{Kind: wait.Kind, Request: wait.Request, Summary: wait.Summary, Link: wait.Link, Until: wait.Until})
		case kind == api.KindApproval || kind == api.KindHandoff || kind == api.KindOutcome:
			view.WaitingFor = append(view.WaitingFor, api.Wait{Kind: wait.Kind, Request: wait.Request})
		}
	}
	return view
}

func requestForChat(request api.Request) api.Request {
	view := api.Request{ID: request.ID, Kind: request.Kind, Status: request.Status, Task: request.Task, CreatedAt: request.CreatedAt, ClosedAt: request.ClosedAt}
	if state.IsForUser(request.Kind) {
		view.Summary, view.Choices, view.ToolQuestion = request.Summary, request.Choices, request.ToolQuestion
		view.Connection, view.Link, view.ExpiresAt = request.Connection, request.Link, request.ExpiresAt
	}
	return view
}

func failureForChat(code contracts.Code) contracts.Error {
	return contracts.Error{Code: code, Message: "The request could not be completed."}
}

// aboutTheRequest are the refusals that say what is wrong with what was sent. The others may name limits, costs and other agents.
var aboutTheRequest = []contracts.Code{
	contracts.Invalid, contracts.InvalidArguments, contracts.NotFound, contracts.Conflict, contracts.RequestClosed, contracts.IdempotencyMismatch,
	contracts.TooLarge, contracts.Forbidden, contracts.Unauthenticated, contracts.TokenExpired,
}

// RefusalForChat returns what an end user may be told of a refusal.
func RefusalForChat(refusal *contracts.Error) *contracts.Error {
	told := failureForChat(refusal.Code)
	switch {
	case slices.Contains(aboutTheRequest, refusal.Code):
		return refusal
	case errors.Is(refusal, contracts.Overloaded):
		told.Message = "There are too many messages at the moment. Try again shortly."
	}
	told.RetryAfter = refusal.RetryAfter
	return &told
}
