package query

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Audit lists the audited events of all tasks, oldest first.
func (s *Service) Audit(ctx context.Context, by AuditFilter, page Page) (api.List[api.AuditEntry], error) {
	return s.record.Audit(ctx, by, page)
}

// Export returns all that is stored of an end user's tasks, newest first.
func (s *Service) Export(ctx context.Context, user string, page Page) (api.List[api.ExportedTask], error) {
	tasks, err := s.Tasks(ctx, TaskFilter{User: user}, page)
	list := api.List[api.ExportedTask]{Items: make([]api.ExportedTask, len(tasks.Items)), Next: tasks.Next}
	for i, task := range tasks.Items {
		if err == nil {
			list.Items[i], err = s.export(ctx, task)
		}
	}
	return list, err
}

func (s *Service) export(ctx context.Context, task api.Task) (api.ExportedTask, error) {
	events, eventsErr := s.record.Events(ctx, task.ID, 0, int(task.LastEvent))
	requests, err := s.record.RequestsOf(ctx, task.ID)
	exported := api.ExportedTask{Task: task, Events: events, Requests: append([]api.Request{}, requests...), Results: map[string]api.Value{}}
	for _, event := range events {
		result, _ := event.Data.(*api.CallResult)
		if late, ok := event.Data.(*api.CallSettled); ok {
			result = (*api.CallResult)(late)
		}
		if result != nil && result.Size > 0 && err == nil {
			exported.Results[event.Call], err = s.record.Result(ctx, task.ID, event.Call)
		}
	}
	return exported, errors.Join(eventsErr, err)
}

// Verify checks the chains of one page of tasks, or of the one that is named.
func (s *Service) Verify(ctx context.Context, only string, page Page) (list api.List[api.Chain], err error) {
	ids := api.List[string]{Items: []string{only}}
	if only == "" {
		ids, err = s.record.TaskIDs(ctx, page)
	}
	list = api.List[api.Chain]{Items: []api.Chain{}, Next: ids.Next}
	for _, id := range ids.Items {
		chain, err := s.record.Verify(ctx, id)
		if err == nil {
			list.Items = append(list.Items, chain)
		} else if only != "" || !errors.Is(err, contracts.NotFound) { // retention may have taken it meanwhile
			return list, err
		}
	}
	return list, err
}
