package task

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Cancel stops work on the task's latest message. A task that has ended stays as it is.
func (s *Service) Cancel(ctx context.Context, id, by string) error {
	_, err := s.update(ctx, id, func(c *change) error {
		if c.Task.Turn.Status.Ended() {
			return nil
		}
		c.Task.Turn.Status = api.Cancelled
		// Spend the round's key, so that a reply which is on its way is dropped.
		c.Task.Round++
		if err := c.applyToOpen(call.Cancel{}); err != nil {
			return err
		}
		c.record(&api.TaskCancelled{By: by})
		c.signal.Name = record.SignalCancel
		return nil
	})
	return err
}
