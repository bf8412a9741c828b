package task

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// Decide records a person's vote on a request, and acts on it once it is decisive.
// After an edit, it returns the request that has replaced the given one.
func (s *Service) Decide(ctx context.Context, by access.Principal, id string, decision api.Decision) (api.Request, error) {
	request, err := s.query.RequestFor(ctx, by, id)
	if err == nil {
		err = checkEndUserVote(by, request, decision)
	}
	if err != nil {
		return request, err
	}
	var outcome lifecycle.Outcome
	err = s.committer.Update(ctx, request.Task, func(tx *commit.Tx) (err error) {
		// The voter may have voted under a new name since this request was authenticated.
		if len(by.Aliases) > 0 {
			if by.Aliases, err = tx.NamesOf(by.Scope(tx.Context()), by.Name); err != nil {
				return err
			}
		}
		outcome, err = tx.Apply(lifecycle.Vote{By: by, Request: id, Decision: decision})
		return err
	})
	return outcome.Request, err
}

// Signalled is Decide for a decision that was sent straight to a task's workflow.
func (s *Service) Signalled(ctx context.Context, task, request string, choice api.Choice) error {
	_, err := s.committer.Apply(ctx, task, lifecycle.Vote{By: s.signaller, Request: request, Decision: api.Decision{Decision: choice}})
	return err
}
