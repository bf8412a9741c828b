package rejoin

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/task"
)

// HandOut starts the calls that wait for the client, provided that the place's reply has read all the task's
// events and is still the latest. Nothing can then end that reply before it comes to them, so no call starts unseen.
func (s *Service) HandOut(ctx context.Context, place Place, seen int64, one bool) error {
	joined, err := s.record.Task(ctx, place.Task)
	if err != nil || joined.LastEvent != seen {
		return err
	}
	open, err := s.record.OpenState(ctx, joined)
	if !slices.ContainsFunc(open.Calls, func(c call.Call) bool { return c.IsForClient() && c.State == call.Queued }) {
		return err
	}
	return s.committer.Update(ctx, place.Task, func(tx *commit.Tx) error {
		latest, err := tx.LatestJoin(tx.Context(), place.Task)
		if err == nil && latest == place.After && tx.Task.LastEvent == seen {
			_, err = tx.Apply(lifecycle.HandOut{One: one})
		}
		return err
	})
}

// HandedOut returns the calls that were handed out together, from the given event on, with the arguments that were admitted.
func (s *Service) HandedOut(ctx context.Context, place Place, first int64) (calls []api.ModelCall, _ error) {
	next, err := s.record.NextJoin(ctx, place.Join)
	if err != nil {
		return nil, err
	}
	events, err := s.record.Events(ctx, place.Task, first-1, round.MaxCalls)
	if err != nil {
		return nil, err
	}
	for _, event := range events {
		if started, ok := event.Data.(*api.AttemptStarted); !ok || started.Worker != call.ClientWorker {
			break
		}
		c, err := s.record.Call(ctx, event.Call)
		if err != nil {
			return nil, err
		} else if c.IsForClient() { // a worker may call itself anything
			calls = append(calls, api.ModelCall{ID: c.ID, Tool: c.Tool, Arguments: string(c.Arguments)})
		}
	}
	if len(calls) > 0 && next >= 0 && next < first {
		return nil, contracts.Errorf(contracts.Conflict, "a later request has continued this conversation, and has been given its calls")
	}
	return calls, nil
}

// threadOfCalls finds the task that waits for the results of the calls which end the conversation.
// Results with no message must have a task, which also takes their repeat.
func (s *Service) threadOfCalls(ctx context.Context, caller task.Caller, in Chat) (found thread, _ error) {
	for _, id := range in.Calls {
		c, err := s.ownCall(ctx, caller, in, id)
		_, isAnswered := in.Results[id]
		switch unknown := errors.Is(err, contracts.NotFound); {
		case unknown && in.Message == nil && isAnswered:
			return thread{}, contracts.Errorf(contracts.Invalid,
				"there is a result for the call %q, which the agent %q has not handed to this key and user", text.Clip(id, 100), in.Agent)
		case unknown:
		case err != nil:
			return thread{}, err
		case c.State == call.WithClient || in.Message == nil && found.Task == "":
			found.Task = c.Task
		}
	}
	if found.Task == "" {
		return found, nil
	}
	latest, err := s.record.LatestJoin(ctx, found.Task)
	return thread{Join: record.Join{Task: found.Task, After: latest}, byID: true}, err
}

// ownCall treats another's call as one that does not exist.
func (s *Service) ownCall(ctx context.Context, caller task.Caller, in Chat, id string) (call.Call, error) {
	c, err := s.record.Call(ctx, id)
	if err != nil {
		return c, err
	}
	joined, err := s.record.Task(ctx, c.Task)
	isOwn := !joined.Erased && joined.Submitter == caller.Name && joined.Tenant == caller.Tenant && joined.User == in.User && joined.Agent == text.Line(in.Agent)
	if err == nil && (!isOwn || !c.IsForClient() || len(c.Attempts) == 0) {
		err = contracts.Errorf(contracts.NotFound, "there is no such call")
	}
	return c, err
}
