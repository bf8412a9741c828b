package query

import (
	"context"
	"fmt"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// sayWhoHolds adds to the wait of a held call what its task does not know: the pause's reason, or who has the lock now.
func (s *Service) sayWhoHolds(ctx context.Context, tenant string, c call.Call, wait *api.Wait) error {
	switch c.Hold.Kind {
	case api.WaitPause:
		inForce, err := s.InForce(ctx)
		wait.Pause = c.Hold.Name
		for _, pause := range inForce.Pauses(tenant) {
			if pause.ID == wait.Pause && pause.Reason != "" && !isAboveTenant(pause, tenant) {
				wait.Summary = "the end of a pause: " + pause.Reason
			}
		}
		return err
	case api.WaitLock:
		holder, err := s.record.Holder(ctx, tenant, c.Hold.Name)
		if holder.Call != "" && holder.Call != c.ID {
			wait.Holder, wait.HolderTask = holder.Call, holder.Task
			wait.Summary += fmt.Sprintf(", which %s (%s) of %s holds", holder.Call, holder.Tool, holder.Task)
		}
		return err
	default:
		return nil
	}
}

// Locks lists who has each lock, and who waits. With awaited, it leaves out those for which no call does.
func (s *Service) Locks(ctx context.Context, awaited bool, page Page) (api.List[api.Lock], error) {
	return s.record.Locks(ctx, awaited, page)
}
