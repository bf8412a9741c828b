package record

import (
	"context"
	"database/sql"
	"fmt"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/activity"
	"callyard.dev/callyard/orchestration/internal/state"
)

// insertEvents hashes new events, and moves the task's head past them. The salt is that from before the change, which may erase it.
// The last event carries what the overview counts of them all.
func insertEvents(task *state.Task, salt string, events []api.Event, counts activity.Counts) []statement {
	rows := make([][]any, len(events))
	for i, e := range events {
		doc := encode(e)
		kept, contentDigest := asErased(doc), digest(salt+doc)
		task.Head = nextHash(task.Head, kept, contentDigest)
		rows[i] = []any{task.ID, e.Seq, e.Type, e.Parent, once(e), contentDigest, task.Head, auditedAt(e), api.Text(kept.Data["tool"]), personOf(e), doc, task.Tenant}
		if i == len(events)-1 && !counts.Empty() {
			rows[i] = append(rows[i], encode(counts), micros(e.Time))
		} else {
			rows[i] = append(rows[i], nil, nil)
		}
	}
	return inserts("events (task, seq, type, parent, once, digest, hash, at, tool, person, doc, tenant, counts, counts_at)", rows, "")
}

// once is the unique key of an event that must not happen twice.
func once(event api.Event) sql.NullString {
	switch data := event.Data.(type) {
	case *api.ModelReply:
		return sql.NullString{String: fmt.Sprintf("reply/%s/%d", event.Parent, data.Round), Valid: true}
	case *api.CallResult:
		return sql.NullString{String: resultKey(event.Call), Valid: true}
	}
	return sql.NullString{}
}

// Events returns up to limit events that follow seq after.
func (r Reader) Events(ctx context.Context, task string, after int64, limit int) ([]api.Event, error) {
	return all(ctx, r, docColumn[api.Event],
		"SELECT doc FROM events WHERE task = $1 AND seq > $2 ORDER BY seq LIMIT $3", task, after, limit)
}

// EventsUnderAny returns all of a task's events of one type, whatever their parents.
func (r Reader) EventsUnderAny(ctx context.Context, task string, of api.EventData) ([]api.Event, error) {
	return all(ctx, r, docColumn[api.Event], "SELECT doc FROM events WHERE task = $1 AND type = $2 ORDER BY seq", task, of.EventType())
}

// EventRange selects the events under one parent, from one seq through another.
type EventRange struct {
	Task, Parent  string
	From, Through int64
}

// EventsOf returns the events of the given types in a range.
func (r Reader) EventsOf(ctx context.Context, within EventRange, types ...api.EventData) ([]api.Event, error) {
	names := make([]string, len(types))
	for i, data := range types {
		names[i] = data.EventType()
	}
	places, args := placeholders([]any{within.Task, within.Parent, within.From, within.Through}, names)
	return all(ctx, r, docColumn[api.Event], `SELECT doc FROM events
		WHERE task = $1 AND parent = $2 AND seq BETWEEN $3 AND $4 AND type IN (`+places+`) ORDER BY seq`, args...)
}
