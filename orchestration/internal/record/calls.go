package record

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	selectCall             = "SELECT doc, changed_at, arguments FROM calls"
	selectWithoutArguments = "SELECT doc, changed_at, '' FROM calls"
)

func callFields(c *call.Call) []any { return []any{doc{c}, &c.ChangedAt, raw{&c.Arguments}} }

// SaveCall stores a call's new state.
func (tx *Tx) SaveCall(c state.ChangedCall) {
	var queuedAt time.Time
	if c.State == call.Queued {
		queuedAt = c.Since
	}
	row := []any{c.ID, string(c.State), c.ChangedAt, micros(queuedAt), micros(c.Lease), encode(c.Call)}
	const update = "UPDATE calls SET state = $2, changed_at = $3, queued_at = $4, lease = $5, doc = $6"
	switch {
	case c.New:
		tx.exec(`INSERT INTO calls (id, state, changed_at, queued_at, lease, doc, arguments, identity, task, tool)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, append(row, string(c.Arguments), digest(c.Identity()), c.Task, c.Tool)...)
	case c.Edited:
		tx.exec(update+", arguments = $7, identity = $8 WHERE id = $1", append(row, string(c.Arguments), digest(c.Identity()))...)
	default:
		tx.exec(update+" WHERE id = $1", row...)
	}
}

// Call returns one call.
func (r Reader) Call(ctx context.Context, id string) (call.Call, error) {
	return one(ctx, r, "call", callFields, selectCall+" WHERE id = $1", id)
}

// CallTo returns, without its arguments, a call to the given tool.
func (r Reader) CallTo(ctx context.Context, tool, id string) (call.Call, error) {
	return one(ctx, r, "call of this tool with the id", callFields, selectWithoutArguments+" WHERE tool = $1 AND id = $2", tool, id)
}

// CallsOf returns all of a task's calls, in no order.
func (r Reader) CallsOf(ctx context.Context, task string) ([]call.Call, error) {
	return all(ctx, r, callFields, selectCall+" WHERE task = $1", task)
}

// CallsSince returns, without their arguments, the calls whose state has changed since the given event.
func (r Reader) CallsSince(ctx context.Context, task string, since int64) ([]call.Call, error) {
	return all(ctx, r, callFields, selectWithoutArguments+" WHERE task = $1 AND changed_at >= $2 ORDER BY id", task, since)
}

// IdenticalCalls is CallsSince for the calls of one identity.
func (r Reader) IdenticalCalls(ctx context.Context, task, identity string, since int64) ([]call.Call, error) {
	return all(ctx, r, callFields, selectWithoutArguments+" WHERE task = $1 AND identity = $2 AND changed_at >= $3", task, digest(identity), since)
}

// Run returns how far a call to a playbook has come. That may be large, so it is stored apart from the call.
func (r Reader) Run(ctx context.Context, call string) (playbook.Run, error) {
	return one(ctx, r, "run", docColumn[playbook.Run], "SELECT doc FROM runs WHERE call_id = $1", call)
}

// Lapsed returns, without their arguments, calls whose lease has run out.
func (r Reader) Lapsed(ctx context.Context) ([]call.Call, error) {
	return all(ctx, r, callFields, selectWithoutArguments+" WHERE lease <= $1 LIMIT $2", micros(now()), batch)
}

// Backlogged names the tools that have a call which was queued before the given time.
func (r Reader) Backlogged(ctx context.Context, before time.Time) ([]string, error) {
	return all(ctx, r, column[string], "SELECT DISTINCT tool FROM calls WHERE queued_at < $1", micros(before))
}

// Requeue commits new offers of the oldest of a tool's calls that were queued before the given time.
// Those calls then count as queued now, so the next sweep goes on with the rest.
func (s *Store) Requeue(ctx context.Context, tool string, before time.Time) (deliveries []delivery.Delivery, err error) {
	err = s.transact(ctx, func(t *txn) error {
		calls, err := all(t.ctx, t.Reader, docColumn[call.Call],
			`UPDATE calls SET queued_at = $1 WHERE queued_at < $3
			AND id IN (SELECT id FROM calls WHERE tool = $2 AND queued_at < $3 ORDER BY queued_at LIMIT $4) RETURNING doc`,
			micros(t.Now), tool, micros(before), deliveriesAtOnce)
		slices.SortFunc(calls, func(a, b call.Call) int { return a.Since.Compare(b.Since) })
		for _, c := range calls {
			deliveries = append(deliveries, t.insertDelivery(delivery.OfferOf(c, t.Now)))
		}
		return err
	})
	return deliveries, err
}

func toolLock(tool string) string { return "tool/" + tool }

// LockTool serialises the starts of one tool across all replicas, and says how busy it is.
func (tx *Tx) LockTool(tool string) (use need.Use, err error) {
	if use.NextStart, err = tx.lock(toolLock(tool)); err != nil {
		return use, err
	}
	tx.Now = now() // the lock may have been a while coming
	use.Running, err = one(tx.ctx, tx.Reader, "count", column[int],
		"SELECT count(*) FROM calls WHERE tool = $1 AND lease IS NOT NULL", tool)
	return use, err
}
