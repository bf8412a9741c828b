package task

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Erase cancels a task's open work and removes its content. Who decided on which tool, and when, remains.
func (s *Service) Erase(ctx context.Context, id, by string) error {
	if err := s.erase(ctx, id, by); err != nil {
		return err
	}
	return s.Record.Scrub(ctx)
}

// EraseUser erases every task of an end user.
func (s *Service) EraseUser(ctx context.Context, user, by string) (erased api.Erasure, err error) {
	for more := user != ""; more; {
		// An erased task has no user, so the first page is always the next.
		page, err := s.Record.Tasks(ctx, record.TaskFilter{User: user}, record.Page{Limit: 100})
		for _, task := range page.Items {
			err = errors.Join(err, s.erase(ctx, task.ID, by))
		}
		if err != nil {
			return erased, err
		}
		erased.Tasks, more = erased.Tasks+len(page.Items), page.Next != ""
	}
	return erased, s.Record.Scrub(ctx)
}

func (s *Service) erase(ctx context.Context, id, by string) error {
	_, err := s.update(ctx, id, func(c *change) error {
		if c.Task.Erased {
			return nil
		}
		if err := errors.Join(c.cancel(by), c.followUp()); err != nil {
			return err
		}
		// Nobody could settle an outcome without its arguments.
		open, err := c.OpenCalls(c.Context(), id)
		for _, subject := range open {
			if subject.Request != "" {
				err = errors.Join(err, c.closeRequest(&subject, api.Withdrawn))
			}
		}
		c.record(&api.TaskErased{By: by})
		return errors.Join(err, c.Erase())
	})
	return err
}

// Export returns all that is stored of an end user's tasks, newest first.
func (s *Service) Export(ctx context.Context, user string, page record.Page) (api.List[api.ExportedTask], error) {
	tasks, err := s.Tasks(ctx, record.TaskFilter{User: user}, page)
	list := api.List[api.ExportedTask]{Items: make([]api.ExportedTask, len(tasks.Items)), Next: tasks.Next}
	for i, task := range tasks.Items {
		if err == nil {
			list.Items[i], err = s.export(ctx, task)
		}
	}
	return list, err
}

func (s *Service) export(ctx context.Context, task api.Task) (api.ExportedTask, error) {
	events, eventsErr := s.Record.Events(ctx, task.ID, 0, int(task.LastEvent))
	requests, err := s.Record.RequestsOf(ctx, task.ID)
	exported := api.ExportedTask{Task: task, Events: events, Requests: append([]api.Request{}, requests...), Results: map[string]api.Value{}}
	for _, event := range events {
		result, _ := event.Data.(*api.CallResult)
		if late, ok := event.Data.(*api.CallSettled); ok {
			result = (*api.CallResult)(late)
		}
		if result != nil && result.Size > 0 && err == nil {
			exported.Results[event.Call], err = s.Record.Result(ctx, task.ID, event.Call)
		}
	}
	return exported, errors.Join(eventsErr, err)
}

// Verify checks the chains of one page of tasks, or of the one that is named.
func (s *Service) Verify(ctx context.Context, only string, page record.Page) (list api.List[api.Chain], err error) {
	ids := api.List[string]{Items: []string{only}}
	if only == "" {
		ids, err = s.Record.TaskIDs(ctx, page)
	}
	list = api.List[api.Chain]{Items: make([]api.Chain, len(ids.Items)), Next: ids.Next}
	for i, id := range ids.Items {
		if err == nil {
			list.Items[i], err = s.Record.Verify(ctx, id)
		}
	}
	return list, err
}
