package record

import (
	"context"
	"database/sql"
	"fmt"

	"callyard.dev/callyard/contracts/api"
)

// Append adds an event to the task, and returns its seq. It sets Seq, Type and Time.
func (tx *Tx) Append(event api.Event) int64 {
	tx.Task.LastEvent++
	tx.Task.UpdatedAt = tx.Now
	event.Seq, event.Type, event.Time = tx.Task.LastEvent, event.Data.EventType(), tx.Now
	stored := encode(event)
	kept := skeletonOf(stored)
	content := digest(tx.Task.Salt + stored)
	tx.Task.Head = link(tx.Task.Head, kept, content)
	tx.exec(`INSERT INTO events (task, seq, type, parent, once, digest, hash, at, tool, person, doc)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		tx.Task.ID, event.Seq, event.Type, event.Parent, once(event), content, tx.Task.Head,
		auditedAt(event), api.Text(kept.Data["tool"]), personOf(event), stored)
	return event.Seq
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

// Span selects the events under one parent, from one seq through another.
type Span struct {
	Task, Parent  string
	From, Through int64
}

// EventsOf returns the events of the given types in a span.
func (r Reader) EventsOf(ctx context.Context, span Span, types ...api.EventData) ([]api.Event, error) {
	names := make([]string, len(types))
	for i, data := range types {
		names[i] = data.EventType()
	}
	places, args := placeholders([]any{span.Task, span.Parent, span.From, span.Through}, names)
	return all(ctx, r, docColumn[api.Event], `SELECT doc FROM events
		WHERE task = $1 AND parent = $2 AND seq BETWEEN $3 AND $4 AND type IN (`+places+`) ORDER BY seq`, args...)
}
