package query

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Checkpoints lists them, oldest first.
func (s *Service) Checkpoints(ctx context.Context, page Page) (api.List[api.Checkpoint], error) {
	return s.record.Checkpoints(ctx, page)
}

// SignedTasks checks the chains of one page of tasks, and adds what the checkpoints up to a number have of each.
func (s *Service) SignedTasks(ctx context.Context, through int64, page Page) (api.List[api.SignedTask], error) {
	ids, err := s.record.SignedTaskIDs(ctx, page)
	list := api.List[api.SignedTask]{Items: []api.SignedTask{}, Next: ids.Next}
	for _, id := range ids.Items {
		task, err := s.record.SignedTask(ctx, id, through)
		if err == nil && task.Chain != nil && task.Chain.AlteredAt == 0 {
			err = s.verifyFiles(ctx, task.Chain)
		}
		if errors.Is(err, contracts.NotFound) { // retention has taken it meanwhile
			task, err = s.record.SignedTask(ctx, id, through)
		}
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, task)
	}
	return list, err
}

// SignedKeys lists the stored keys that work, with what vouches for each.
func (s *Service) SignedKeys(ctx context.Context, page Page) (api.List[api.SignedKey], error) {
	return s.record.SignedKeys(ctx, page)
}
