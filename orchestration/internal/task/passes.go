package task

import (
	"cmp"
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// A change of the policy, a pause or a total may bear on more tasks than one transaction could visit. It leaves a
// pass, which the sweeps here take up. No safeguard rests on them: a call is judged when it starts, whatever they have done.

// Recheck judges a task's waiting calls again.
func (s *Service) Recheck(ctx context.Context, id string) error {
	_, err := s.committer.Apply(ctx, id, lifecycle.Recheck{})
	if errors.Is(err, contracts.NotFound) { // it may have been deleted meanwhile
		return nil
	}
	return err
}

// FollowPolicy stops the waiting calls that new policies deny.
func (s *Service) FollowPolicy(ctx context.Context) error {
	return s.runPasses(ctx, record.PassWaiting, s.recheckTasks)
}

// FollowPauses holds the queued calls that a pause matches, and lets those go on that nothing holds any more.
func (s *Service) FollowPauses(ctx context.Context) error {
	return s.runPasses(ctx, record.PassHeld, s.recheckTasks)
}

// runPasses stops without an error when its time is over, since the next sweep goes on from there.
func (s *Service) runPasses(ctx context.Context, kind record.PassKind, run func(context.Context, *record.Pass) error) (failures error) {
	ctx = tenancy.All(ctx) // a pass visits every task, whoever takes it up
	passes, err := s.record.Passes(ctx, kind)
	if len(passes) == 0 {
		return err
	}
	// A transaction that has not seen the change could otherwise commit behind the pass.
	if err := s.record.AwaitEarlier(ctx); err != nil {
		return err
	}
	for _, pass := range passes {
		if err = run(ctx, &pass); err == nil {
			err = s.record.EndPass(ctx, pass)
		}
		if ctx.Err() == nil && !errors.Is(err, record.ErrPassTaken) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// recheckTasks goes on past a task that fails, which must not keep the later ones waiting. The next sweep begins with that task.
func (s *Service) recheckTasks(ctx context.Context, pass *record.Pass) (failure error) {
	for ahead := *pass; ctx.Err() == nil; {
		tasks, err := s.record.TasksToVisit(ctx, ahead)
		if len(tasks) == 0 {
			return cmp.Or(failure, err)
		}
		done := pass.Done
		for _, id := range tasks {
			if failure = cmp.Or(failure, s.Recheck(ctx, id), ctx.Err()); failure == nil {
				done = id
			}
			if ahead.Done = id; ctx.Err() != nil {
				break
			}
		}
		if err := s.record.MovePass(ctx, pass, done); err != nil {
			return errors.Join(failure, err)
		}
	}
	return ctx.Err()
}
