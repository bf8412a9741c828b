package record

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Stats counts all that is open. Its cost grows neither with what has ended, nor with the requests that wait.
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
		return []any{&t.Name, &t.Workers, &t.Queued, &t.Running, earliest{&t.OldestQueued}, earliest{&t.OldestQueued}}
	}, `SELECT name,
		(SELECT count(*) FROM workers WHERE tool = name),
		(SELECT count(*) FROM calls WHERE tool = name AND queued_at IS NOT NULL) + (SELECT count(*) FROM calls WHERE tool = name AND `+isWithheld+`),
		(SELECT count(*) FROM calls WHERE tool = name AND lease IS NOT NULL),
		(SELECT min(queued_at) FROM calls WHERE tool = name AND queued_at IS NOT NULL),
		(SELECT min(withheld_at) FROM calls WHERE tool = name AND `+isWithheld+`)
		FROM current_definitions WHERE kind = $1`, string(definition.KindTool))
	kinds, kindsErr := all(ctx, r, func(o *OpenRequests) []any { return []any{&o.Count, doc{&o.Oldest}} },
		`SELECT waiting, doc FROM (SELECT kind AS of_kind, sum(change) AS waiting FROM open_request_counts GROUP BY kind) AS kinds JOIN requests
		ON id = (SELECT id FROM requests WHERE (kind, status) >= (of_kind, 'open') AND (kind, status) <= (of_kind, 'open') AND NOT played ORDER BY kind, status, id LIMIT 1)`)
	active, err := r.CountActive(ctx)
	pauses, pausesErr := one(ctx, r, "count", column[int], "SELECT count(*) FROM pauses")
	stats := Stats{Tools: tools, Requests: map[api.RequestKind]OpenRequests{}, Active: active, Pauses: pauses}
	for _, open := range kinds {
		stats.Requests[open.Oldest.Kind] = open
	}
	return stats, errors.Join(toolsErr, kindsErr, pausesErr, err)
}

// AddUpRequestCounts leaves one row for each kind. Whoever opens or closes a request adds a row, so that none waits for another.
func (s *Store) AddUpRequestCounts(ctx context.Context) error {
	apart, err := all(ctx, s.Reader, column[string], "SELECT kind FROM open_request_counts GROUP BY kind HAVING count(*) > 1")
	if len(apart) == 0 {
		return err
	}
	return s.transact(ctx, func(t *txn) error {
		for _, kind := range apart {
			changes, err := all(t.ctx, t.Reader, column[int64], "DELETE FROM open_request_counts WHERE kind = $1 RETURNING change", kind)
			if err != nil {
				return err
			}
			var sum int64
			for _, change := range changes {
				sum += change
			}
			t.exec("INSERT INTO open_request_counts (kind, change) VALUES ($1, $2)", kind, sum)
		}
		return nil
	})
}

// earliest is [instant] for several columns, of which it keeps the earliest.
type earliest instant

func (e earliest) Scan(src any) error {
	var at time.Time
	err := instant{&at}.Scan(src)
	*e.into = state.Earlier(*e.into, at)
	return err
}

// instant scans a column that [micros] has written.
type instant struct{ into *time.Time }

func (i instant) Scan(src any) error {
	var column sql.NullInt64
	err := column.Scan(src)
	if column.Valid {
		*i.into = time.UnixMicro(column.Int64).UTC()
	}
	return err
}
