package rejoin

import (
	"context"

	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/record"
)

// A mark is what one request of a client leaves on a call's task for the next, which may reach another replica:
// that a dialog has been shown, or closed with no answer. It decides nothing, so it is no event.

// Mark leaves a mark, and reports whether it is new.
func (s *Service) Mark(ctx context.Context, id, mark string) (isNew bool, err error) {
	if marked, err := s.HasMark(ctx, id, mark); marked || err != nil {
		return false, err
	}
	err = s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		earlier, err := tx.JoinsIn(tx.Context(), id, markKey(mark))
		isNew = len(earlier) == 0
		tx.SaveJoin(record.Join{Task: id, At: tx.Now}, markKey(mark))
		return err
	})
	return isNew && err == nil, err
}

// HasMark reports whether a mark has been left.
func (s *Service) HasMark(ctx context.Context, id, mark string) (bool, error) {
	found, err := s.record.JoinsIn(ctx, id, markKey(mark))
	return len(found) > 0, err
}

func markKey(mark string) string { return "mark " + mark }
