package record

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	selectCall             = "SELECT doc, changed_at, arguments FROM calls"
	selectWithoutArguments = "SELECT doc, changed_at, '' FROM calls"
)

func callFields(c *call.Call) []any { return []any{doc{c}, &c.ChangedAt, raw{&c.Arguments}} }

// SaveCall stores the new state of a call that is stored.
func (tx *Tx) SaveCall(c call.Call) { tx.queue(updateCall(state.ChangedCall{Call: c})) }

func callColumns(c call.Call) []any {
	var queuedAt time.Time
	if c.WaitsForWorker() {
		queuedAt = c.Since
	}
	return []any{string(c.State), c.ChangedAt, micros(queuedAt), micros(c.Lease), encode(c)}
}

func updateCall(c state.ChangedCall) statement {
	inQueue := "queued_at = $3, withheld_at = NULL, offer_counted = FALSE"
	if c.WaitsForWorker() { // one that is withheld stays so
		inQueue = "queued_at = CASE WHEN withheld_at IS NULL THEN CAST($3 AS BIGINT) END"
	}
	update := "UPDATE calls SET state = $1, changed_at = $2, " + inQueue + ", lease = $4, doc = $5"
	if c.Edited {
		return statement{update + ", arguments = $6, identity = $7 WHERE id = $8", append(callColumns(c.Call), string(c.Arguments), digest(c.Identity()), c.ID)}
	}
	return statement{update + " WHERE id = $6", append(callColumns(c.Call), c.ID)}
}

func insertCalls(tenant string, calls []state.ChangedCall) []statement {
	var rows [][]any
	for _, c := range calls {
		if c.New {
			rows = append(rows, append(callColumns(c.Call), string(c.Arguments), digest(c.Identity()), c.ID, c.Task, c.Tool, tenant))
		}
	}
	return inserts("calls (state, changed_at, queued_at, lease, doc, arguments, identity, id, task, tool, tenant)", rows, "")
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

// Lapsed returns, without their arguments, calls whose lease has run out.
func (r Reader) Lapsed(ctx context.Context) ([]call.Call, error) {
	return all(ctx, r, callFields, selectWithoutArguments+" WHERE lease <= $1 LIMIT $2", micros(Now()), batch)
}

// Backlogged names the tools that have a call which was queued before the given time. It skips through the index from tool to tool.
func (r Reader) Backlogged(ctx context.Context, before time.Time) ([]string, error) {
	return all(ctx, r, column[string], `WITH RECURSIVE queued (name) AS (
			SELECT min(tool) FROM calls WHERE queued_at IS NOT NULL
			UNION ALL SELECT (SELECT min(tool) FROM calls WHERE queued_at IS NOT NULL AND tool > name) FROM queued WHERE name IS NOT NULL)
		SELECT name FROM queued WHERE (SELECT min(queued_at) FROM calls WHERE tool = name AND queued_at IS NOT NULL) < $1`, micros(before))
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
			deliveries = append(deliveries, delivery.OfferOf(c, t.Now))
		}
		deliveries = t.insertDeliveries(deliveries...)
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
	tx.Now = Now() // the lock may have been a while coming
	use.Running, err = one(tx.ctx, tx.Reader, "count", column[int],
		"SELECT count(*) FROM calls WHERE tool = $1 AND lease IS NOT NULL", tool)
	return use, err
}
