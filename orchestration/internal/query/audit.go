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

// Export returns all that is stored of an end user's tasks, newest first. A page ends early when it holds many bytes of files.
func (s *Service) Export(ctx context.Context, user string, page Page) (api.List[api.ExportedTask], error) {
	ctx, err := s.OneUser(ctx, user)
	if err != nil {
		return api.List[api.ExportedTask]{}, err
	}
	tasks, err := s.Tasks(ctx, TaskFilter{User: user}, page)
	list := api.List[api.ExportedTask]{Items: []api.ExportedTask{}, Next: tasks.Next}
	var held int64
	for i, task := range tasks.Items {
		if held >= exportedBytes {
			list.Next = tasks.Items[i-1].ID
			break
		}
		exported, eventsErr := s.export(ctx, task)
		files, included, filesErr := s.exportFiles(ctx, task.ID)
		if err = errors.Join(err, eventsErr, filesErr); err != nil {
			break
		}
		exported.Files = files
		list.Items, held = append(list.Items, exported), held+included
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
		if err == nil && chain.AlteredAt == 0 {
			err = s.verifyFiles(ctx, &chain)
		}
		if err == nil {
			list.Items = append(list.Items, chain)
		} else if only != "" || !errors.Is(err, contracts.NotFound) { // retention may have taken it meanwhile
			return list, err
		}
	}
	return list, err
}
