package record

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// Stats counts all that is open. Its cost does not grow with what has ended.
type Stats struct {
	// Tools has every registered tool, however idle.
	Tools    []ToolLoad
	Requests map[api.RequestKind]OpenRequests
	Active   int
	Pauses   int
}

// ToolLoad is a tool's load, and since when its oldest queued call has waited.
type ToolLoad struct {
	Name string
	Load
	OldestQueued time.Time
}

// OpenRequests are those of one kind that wait for real people.
type OpenRequests struct {
	Count  int
	Oldest api.Request
}

// Stats counts them. A tool's counts come from one statement, so a call that starts meanwhile is in one of them.
func (r Reader) Stats(ctx context.Context) (Stats, error) {
	tools, toolsErr := all(ctx, r, func(t *ToolLoad) []any {
		return []any{&t.Name, &t.Workers, &t.Queued, &t.Running, instant{&t.OldestQueued}}
	}, `SELECT name,
		(SELECT count(*) FROM workers WHERE tool = name),
		(SELECT count(*) FROM calls WHERE tool = name AND queued_at IS NOT NULL),
		(SELECT count(*) FROM calls WHERE tool = name AND lease IS NOT NULL),
		(SELECT min(queued_at) FROM calls WHERE tool = name AND queued_at IS NOT NULL)
		FROM current_definitions WHERE kind = $1`, string(definition.KindTool))
	kinds, kindsErr := all(ctx, r, func(o *OpenRequests) []any { return []any{&o.Count, doc{&o.Oldest}} },
		`SELECT waiting, doc FROM
		(SELECT count(*) AS waiting, min(id) AS oldest FROM requests WHERE status = $1 AND NOT played GROUP BY kind) AS kinds
		JOIN requests ON id = oldest`, string(api.Open))
	active, err := r.CountActive(ctx)
	pauses, pausesErr := one(ctx, r, "count", column[int], "SELECT count(*) FROM pauses")
	stats := Stats{Tools: tools, Requests: map[api.RequestKind]OpenRequests{}, Active: active, Pauses: pauses}
	for _, open := range kinds {
		stats.Requests[open.Oldest.Kind] = open
	}
	return stats, errors.Join(toolsErr, kindsErr, pausesErr, err)
}

// instant scans a column that [micros] has written.
type instant struct{ into *time.Time }

func (i instant) Scan(src any) error {
	var column sql.NullInt64
	err := column.Scan(src)
	if column.Valid {
		*i.into = time.UnixMicro(column.Int64)
	}
	return err
}
