package task

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Cancel stops work on the task's latest message. A task that has ended stays as it is.
func (s *Service) Cancel(ctx context.Context, id, by string) error {
	_, err := s.update(ctx, id, func(c *change) error { return c.cancel(by) })
	return err
}

func (c *change) cancel(by string) error {
	if c.Task.Turn.Status.Ended() {
		return nil
	}
	err := c.stopWork(api.Cancelled)
	c.end(&api.TaskCancelled{By: by}, "")
	c.signal.Name = record.SignalCancel
	return err
}

// stopWork drops the model request and ends the open calls. The status is set first, since a call's end would set another.
func (c *change) stopWork(status api.Status) error {
	c.Task.Turn.Status = status
	c.withdrawText()
	return c.applyToOpen(call.Cancel{})
}
