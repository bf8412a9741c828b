package query

import (
	"context"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// RequestFor returns a request that the principal may read.
func (s *Service) RequestFor(ctx context.Context, by access.Principal, id string) (api.Request, error) {
	request, err := s.record.Request(ctx, id)
	if err == nil {
		err = s.Reachable(ctx, by, access.ReadRequests, request.Task)
	}
	if errors.Is(err, contracts.NotFound) {
		return api.Request{}, contracts.Errorf(contracts.NotFound, "there is no request %q", id)
	}
	return request, err
}

// Request returns one request.
func (s *Service) Request(ctx context.Context, id string) (api.Request, error) {
	return s.record.Request(ctx, id)
}

// Requests lists requests, oldest first.
func (s *Service) Requests(ctx context.Context, by RequestFilter, page Page) (api.List[api.Request], error) {
	return s.record.Requests(ctx, by, page)
}

// RequestsOf returns all of a task's requests, oldest first.
func (s *Service) RequestsOf(ctx context.Context, task string) ([]api.Request, error) {
	return s.record.RequestsOf(ctx, task)
}

// RequestContext is what someone who is to decide a request is shown beside it.
type RequestContext struct {
	Agent, User, Submitter string
	Erased, Evaluation     bool
	// Step is the step of a playbook that has made the call, if one has and the request is open.
	Step string
	// Barred says why the principal has no say, if that is so.
	Barred error
	// Voted says that the principal's vote is in.
	Voted bool
	// Refusals has the reason for each decision that the principal could not make now, if the request is open.
	Refusals map[api.Choice]string
}

// ContextOf returns a request's context for one principal.
func (s *Service) ContextOf(ctx context.Context, request api.Request, by access.Principal) (RequestContext, error) {
	task, err := s.record.Task(ctx, request.Task)
	about := RequestContext{
		Agent: task.Agent, User: task.User, Submitter: task.Submitter, Erased: task.Erased, Evaluation: task.Evaluation != nil,
		Barred: lifecycle.MayDecide(by, request, task), Voted: lifecycle.HasVoted(by, request),
	}
	if err != nil || request.Status != api.Open || task.Erased {
		return about, err
	}
	subject, err := s.record.Call(ctx, request.Call)
	about.Agent, about.Step, about.Refusals = task.AgentOf(subject), subject.Step, map[api.Choice]string{}
	for choice, why := range lifecycle.Refusals(by, request, task, subject, time.Now()) {
		if refusal, ok := errors.AsType[*contracts.Error](why); ok {
			about.Refusals[choice] = refusal.Message
		}
	}
	return about, err
}
