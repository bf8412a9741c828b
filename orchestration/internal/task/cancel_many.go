package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	// searchTime is how long one request goes on looking through batches in which nothing matches.
	searchTime = 2 * time.Second
	// cancelsAtOnce share their syncs to disk, and leave most connections to other work.
	cancelsAtOnce = 8
)

// CancelMany cancels one page of the matching tasks that the caller reaches. It goes from the newest
// to the oldest, so a task that is submitted after the first page is on none.
func (s *Service) CancelMany(ctx context.Context, by access.Principal, which api.CancelTasks) (api.List[api.CancelledTask], error) {
	page := api.List[api.CancelledTask]{Items: []api.CancelledTask{}, Next: which.Cursor}
	if which.Agent == "" && which.User == "" && which.Tool == "" && which.Tenant == "" {
		return page, contracts.Errorf(contracts.Invalid, "say which tasks to cancel, with an agent, a user, a tool or a tenant")
	}
	by, err := by.ActingFor(which.Tenant)
	if err == nil {
		ctx, err = s.query.OneUser(by.Scope(ctx), which.User)
	}
	if err != nil {
		return page, err
	}
	filter := record.TaskFilter{Agent: which.Agent, User: which.User, Submitters: by.OnlySubmitters(access.Cancel)}
	if by.Reach(access.Cancel) == access.None {
		filter.Evaluation = new(true)
	}
	for began := time.Now(); ; {
		ids, err := s.record.Unfinished(ctx, filter, which.Tool, page.Next)
		if err != nil {
			return page, err
		}
		page.Next = ids.Next
		page.Items, err = s.cancelEach(ctx, ids.Items, by.Name, which)
		if err != nil || len(page.Items) > 0 || page.Next == "" || time.Since(began) > searchTime {
			return page, err
		}
	}
}

// CancelListed cancels tasks that a dry run has listed, and no others. It passes over those that the caller does not reach,
// and those that no longer have anything to stop or, if a tool is given, an open call to it.
func (s *Service) CancelListed(ctx context.Context, by access.Principal, ids []string, tool string) ([]api.CancelledTask, error) {
	var reached []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if err := s.query.Reachable(ctx, by, access.Cancel, id); err == nil {
			reached = append(reached, id)
		} else if !errors.Is(err, contracts.NotFound) {
			return nil, err
		}
	}
	return s.cancelEach(ctx, reached, by.Name, api.CancelTasks{Tool: tool})
}

func (s *Service) cancelEach(ctx context.Context, ids []string, by string, which api.CancelTasks) ([]api.CancelledTask, error) {
	tasks := make([]api.CancelledTask, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cancelsAtOnce)
	for i, id := range ids {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if tasks[i], err = s.cancelIfMatching(ctx, id, by, which); errors.Is(err, contracts.NotFound) {
				return nil // retention has deleted it meanwhile
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(tasks, func(t api.CancelledTask) bool { return t.ID == "" }), err
}

// cancelIfMatching looks again under the task's lock, since its calls may have ended. It returns nothing if they have.
func (s *Service) cancelIfMatching(ctx context.Context, id, by string, which api.CancelTasks) (cancelled api.CancelledTask, err error) {
	err = s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		open, err := tx.LoadOpen()
		if err != nil || !hasWorkToStop(open, which.Tool) {
			return err
		}
		cancelled = api.CancelledTask{ID: id, Agent: tx.Task.Agent, User: tx.Task.User, Tenant: tx.Task.Tenant, Was: tx.Task.Turn.Status}
		if !which.DryRun {
			_, err = tx.Apply(lifecycle.Cancel{By: by})
		}
		return err
	})
	return cancelled, err
}

// hasWorkToStop passes over a call that was cancelled before, and is open only until someone settles its outcome.
func hasWorkToStop(open state.Open, tool string) bool {
	if tool == "" {
		return lifecycle.CanCancel(open.Task, open.Calls)
	}
	return slices.ContainsFunc(open.Calls, func(c call.Call) bool { return c.Tool == tool && !c.Cancelled })
}
