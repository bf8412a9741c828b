// Package rejoin finds the task that a client continues which keeps no task id: a chat that is sent whole each time, or an MCP call that is made again.
package rejoin

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/task"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// window is how long after the end of its work a repeat still joins a task.
// It equals the time-out of OpenAI's clients, which may notice a lost connection no sooner.
const window = 10 * time.Minute

// Service takes the messages and calls of such clients.
type Service struct {
	committer *commit.Committer
	record    *record.Store
	tasks     *task.Service
}

// New returns a service.
func New(committer *commit.Committer, tasks *task.Service) *Service {
	return &Service{committer, committer.Record, tasks}
}

func joinKey(caller task.Caller, parts ...any) string {
	return tenancy.Key(caller.Tenant, string(jsonx.Must(append([]any{caller.Name}, parts...))))
}

// lastJoin returns the newest place of a key, and its task, which has no ID if there is none. The key stays locked until the commit.
func lastJoin(tx *commit.Tx, key string) (record.Join, state.Task, error) {
	if err := tx.LockJoins(key); err != nil {
		return record.Join{}, state.Task{}, err
	}
	joins, err := tx.Joins(tx.Context(), key)
	if len(joins) == 0 {
		return record.Join{}, state.Task{}, err
	}
	joined, err := tx.Reader.Task(tx.Context(), joins[0].Task)
	return joins[0], joined, err
}

func inWindow(join record.Join, joined state.Task, now time.Time) bool {
	if !join.Latest {
		return now.Sub(join.At) < window
	}
	return !joined.Turn.Status.Ended() || now.Sub(joined.UpdatedAt) < window
}

// mayHaveActed reports whether one of a task's calls that is not a read has started, or still may.
func mayHaveActed(ctx context.Context, r record.Reader, id string) (bool, error) {
	calls, err := r.CallsSince(ctx, id, 0)
	return slices.ContainsFunc(calls, acts), err
}

// acts counts each call that a client has taken, since only that client knows what its tool does.
func acts(c call.Call) bool {
	return c.Effect != contracts.Read && c.RanOrMayRun() || c.IsForClient() && len(c.Attempts) > 0
}
