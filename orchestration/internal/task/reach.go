package task

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// Reachable fails if the task does not exist, and in the same way if the principal's right does not extend to it.
func (s *Service) Reachable(ctx context.Context, by access.Principal, right access.Right, id string) error {
	task, err := s.Record.Task(ctx, id)
	// An evaluation is driven and read by whoever may run it.
	evaluates := task.Evaluation != nil && by.Reaches(access.Evaluate, task.Submitter) &&
		slices.Contains([]access.Right{access.Submit, access.ReadTasks, access.ReadRequests}, right)
	if err == nil && !by.Reaches(right, task.Submitter) && !evaluates {
		return contracts.Errorf(contracts.NotFound, "there is no task %q", id)
	}
	return err
}

// Request returns a request that the principal may read.
func (s *Service) Request(ctx context.Context, by access.Principal, id string) (api.Request, error) {
	request, err := s.Record.Request(ctx, id)
	if err == nil {
		err = s.Reachable(ctx, by, access.ReadRequests, request.Task)
	}
	if errors.Is(err, contracts.NotFound) {
		return api.Request{}, contracts.Errorf(contracts.NotFound, "there is no request %q", id)
	}
	return request, err
}
