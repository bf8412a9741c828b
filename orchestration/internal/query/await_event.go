package query

import (
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/notice"
)

// AwaitEvent returns once a task may have an event after the given one, or the wait is over. Unlike [Service.Await], it suits a task that waits.
func (s *Service) AwaitEvent(ctx context.Context, id string, after int64, wait time.Duration) {
	changed, stop := s.notices.Watch(id)
	defer stop()
	if _, last, err := s.Status(ctx, id); err == nil && last == after {
		notice.Await(ctx, changed, time.Now().Add(wait))
	}
}
