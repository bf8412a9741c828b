package record

import (
	"context"

	"callyard.dev/callyard/contracts/api"
)

// AttemptEvents returns up to limit starts and ends of a tool's attempts: the newest task's first, and those newest first.
// Those of evaluations are left out.
func (r Reader) AttemptEvents(ctx context.Context, tool string, limit int) ([]api.Event, error) {
	// The types are spelled as in the index, or SQLite would not use it.
	return all(ctx, r, docColumn[api.Event], `SELECT doc FROM events
		WHERE tool = $1 AND type IN ('attempt.started', 'attempt.ended')
		AND NOT (SELECT evaluation FROM tasks WHERE tasks.id = events.task) ORDER BY task DESC, seq DESC LIMIT $2`, tool, limit)
}
