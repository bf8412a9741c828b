package record

import (
	"context"

	"callyard.dev/callyard/contracts/api"
)

// AttemptEvents returns up to limit starts and ends of a tool's attempts: the newest task's first, and those newest first.
// Evaluations are left out, since their attempts are mostly canned.
func (r Reader) AttemptEvents(ctx context.Context, tool string, limit int) ([]api.Event, error) {
	// The types are spelled as in the index, or SQLite would not use it.
	f := filter{terms: []string{"type IN ('attempt.started', 'attempt.ended')", "NOT (SELECT evaluation FROM tasks WHERE tasks.id = events.task)"}}
	f.require("tool = %s", tool)
	f.useTenantIndex(ctx, "events")
	return filtered(ctx, r, docColumn[api.Event], "SELECT doc FROM events"+f.clause("task DESC, seq DESC", Page{Limit: limit - 1}), f)
}
