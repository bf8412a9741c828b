package query

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/notice"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Reachable fails if the task does not exist, and in the same way if the principal's right does not extend to it.
func (s *Service) Reachable(ctx context.Context, by access.Principal, right access.Right, id string) error {
	task, err := s.record.Task(ctx, id)
	// An evaluation is continued and read by whoever may run it.
	evaluates := task.Evaluation != nil && by.Reaches(access.Evaluate, task.Submitter) &&
		slices.Contains([]access.Right{access.Submit, access.Cancel, access.ReadTasks, access.ReadRequests}, right)
	if err == nil && (!by.Reaches(right, task.Submitter) && !evaluates || hiddenFrom(by, task)) {
		return contracts.Errorf(contracts.NotFound, "there is no task %q", id)
	}
	return err
}

// Await returns the task as soon as its status is not running, or when the wait is over.
func (s *Service) Await(ctx context.Context, id string, wait time.Duration) (api.Task, error) {
	deadline := time.Now().Add(wait)
	var changed <-chan struct{}
	if wait > 0 {
		var stop func()
		changed, stop = s.notices.WatchUrgent(id)
		defer stop()
	}
	// A wait that is cut short, as by a shutdown, still answers.
	reading := context.WithoutCancel(ctx)
	for {
		task, err := s.record.Task(reading, id)
		if err != nil {
			return api.Task{}, err
		}
		if task.Turn.Status != api.Running || !time.Now().Before(deadline) || ctx.Err() != nil {
			return s.viewWithWholeOutput(reading, task)
		}
		notice.Await(ctx, changed, state.Earlier(deadline, time.Now().Add(notice.PollEvery)))
	}
}

// Status returns a task's status and the seq of its newest event, for less than the whole task costs.
func (s *Service) Status(ctx context.Context, id string) (_ api.Status, lastEvent int64, _ error) {
	task, err := s.record.Task(ctx, id)
	return task.Turn.Status, task.LastEvent, err
}

// Tasks lists tasks, newest first. A large result is an excerpt here.
func (s *Service) Tasks(ctx context.Context, by TaskFilter, page Page) (api.List[api.Task], error) {
	found, err := s.SearchTasks(ctx, by, Search{}, page)
	return found.List, err
}

func (s *Service) views(ctx context.Context, tasks ...state.Task) ([]api.Task, error) {
	views, err := s.viewsWithoutPreviews(ctx, tasks)
	for i := 0; i < len(tasks) && err == nil; i++ {
		if tasks[i].DryRun {
			var previews []api.Event
			previews, err = s.previews(ctx, tasks[i])
			for _, event := range previews {
				views[i].Previewed = append(views[i].Previewed, *event.Data.(*api.CallPreviewed))
			}
		}
	}
	return views, err
}

func (s *Service) viewsWithoutPreviews(ctx context.Context, tasks []state.Task) ([]api.Task, error) {
	states, err := s.record.OpenStates(ctx, tasks)
	views, workers := make([]api.Task, len(tasks)), map[string]int{}
	for i := 0; i < len(states) && err == nil; i++ {
		views[i], err = s.view(ctx, states[i], workers)
	}
	return views, err
}

func (s *Service) viewWithWholeOutput(ctx context.Context, task state.Task) (_ api.Task, err error) {
	if task.Turn.OutputOf != "" {
		if task.Turn.Output, err = s.record.Result(ctx, task.ID, task.Turn.OutputOf); err != nil {
			return api.Task{}, err
		}
	}
	views, err := s.views(ctx, task)
	return views[0], err
}

// view adds to workers the count of each tool that it has had to look up.
func (s *Service) view(ctx context.Context, open state.Open, workers map[string]int) (view api.Task, err error) {
	task := open.Task
	view = api.Task{
		ID: task.ID, Agent: task.Agent, User: task.User, Tenant: task.Tenant, Submitter: task.Submitter, Context: task.Context, TimeZone: task.TimeZone,
		Status: task.Turn.Status, Output: task.Turn.Output, Calls: task.Turn.Calls, Error: task.Turn.Error, DryRun: task.DryRun, Erased: task.Erased,
		Usage: task.Usage, LastEvent: task.LastEvent, CreatedAt: task.CreatedAt, UpdatedAt: task.UpdatedAt, Evaluation: task.Evaluation != nil,
		Undoes: task.Undoes, Files: task.Turn.Files,
	}
	view.WaitingFor, err = s.waits(ctx, open, workers)
	return view, err
}

func (s *Service) previews(ctx context.Context, task state.Task) ([]api.Event, error) {
	previews, err := s.record.EventsUnderAny(ctx, task.ID, &api.CallPreviewed{})
	return slices.DeleteFunc(previews, func(event api.Event) bool { return event.Seq < task.Turn.FirstToAnswer }), err
}

func (s *Service) waits(ctx context.Context, open state.Open, workers map[string]int) (_ []api.Wait, err error) {
	for _, c := range open.Calls {
		if _, counted := workers[c.Tool]; c.State == call.Queued && !counted {
			if workers[c.Tool], err = s.record.CountWorkers(ctx, c.Tool); err != nil {
				return nil, err
			}
		}
	}
	waits := open.Waits(time.Now(), workers)
	for i, c := range open.Calls {
		if err := s.sayWhoHolds(ctx, open.Task.Tenant, c, &waits[i]); err != nil {
			return nil, err
		}
	}
	return waits, nil
}

// CanCancel reports whether a task has anything under way that cancelling would stop.
func (s *Service) CanCancel(ctx context.Context, id string) (bool, error) {
	open, err := s.openState(ctx, id)
	return lifecycle.CanCancel(open.Task, open.Calls), err
}

// IsBare reports whether a task is a bare evaluation, which takes no second message.
func (s *Service) IsBare(ctx context.Context, id string) (bool, error) {
	task, err := s.record.Task(ctx, id)
	return task.EvaluationOrZero().Bare, err
}

func (s *Service) openState(ctx context.Context, id string) (state.Open, error) {
	task, err := s.record.Task(ctx, id)
	if err != nil {
		return state.Open{}, err
	}
	return s.record.OpenState(ctx, task)
}

// Reminders lists a task's reminders that are still to come.
func (s *Service) Reminders(ctx context.Context, id string) ([]api.Reminder, error) {
	open, err := s.openState(ctx, id)
	return open.Reminders(), err
}

// Result returns the whole result of one of a task's calls.
func (s *Service) Result(ctx context.Context, task, call string) (api.Value, error) {
	return s.record.Result(ctx, task, call)
}

// Proposal returns a call as its call.proposed event would have it now, and the call that it is part of.
func (s *Service) Proposal(ctx context.Context, id string) (_ *api.CallProposed, parent string, _ error) {
	c, err := s.record.Call(ctx, id)
	return &api.CallProposed{Tool: c.Tool, Step: c.Step, Undoes: c.Undoes, Purpose: c.Purpose, Agent: c.Agent, Effect: c.Effect, Arguments: c.Arguments}, c.Parent, err
}
