package record

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/state"
)

const (
	// quietFor spares the index each step of a conversation that is going on.
	quietFor = time.Minute
	// indexFor leaves half of the time to other work while there is a backlog, since a sweep rests for as long.
	indexFor = time.Second
	// eventsIndexedAtOnce bounds a transaction. A task with more than maxIndexedEvents is not read, and is a candidate of every search.
	eventsIndexedAtOnce, maxIndexedEvents = 2000, 100_000
)

// Indexer adds tasks to the index of a search, newest first. Several may run beside each other.
type Indexer struct {
	Store *Store

	// after is the last task of a pass that is under way.
	after string
}

// unindexed is a task as it was when the indexer found it.
type unindexed struct {
	id, user, tenant, doc string
	hasEntry              bool
	task                  state.Task
}

// Sweep goes on for a while with the tasks that have not changed for some time before now.
func (x *Indexer) Sweep(ctx context.Context, now time.Time) error {
	for began := time.Now(); ; {
		if err := x.indexSome(ctx, now.Add(-quietFor)); err != nil || x.after == "" || time.Since(began) >= indexFor {
			return err
		}
	}
}

func (x *Indexer) indexSome(ctx context.Context, quietSince time.Time) error {
	found, err := all(ctx, x.Store.Reader, func(u *unindexed) []any { return []any{&u.id, &u.user, &u.tenant, &u.doc, &u.hasEntry} },
		`SELECT id, end_user, tenant, doc, (SELECT count(*) FROM search_entries WHERE task = tasks.id) > 0
		FROM tasks WHERE NOT in_index AND id < $1 ORDER BY id DESC LIMIT $2`, cmp.Or(x.after, firstID("task", quietSince)), batch)
	if err != nil {
		return err
	}
	var some []unindexed
	var events int64
	for i, next := range found {
		if json.Unmarshal([]byte(next.doc), &next.task) == nil && next.task.UpdatedAt.Before(quietSince) {
			some, events = append(some, next), events+next.task.LastEvent
		}
		// SQLite is slow to remove an entry, so a transaction does that only once.
		if len(some) > 0 && (some[len(some)-1].hasEntry || events >= eventsIndexedAtOnce || i == len(found)-1) {
			x.after = next.id // tasks that fail must not hold up the older ones
			entries, err := x.Store.entriesOf(ctx, some)
			if err == nil {
				err = x.Store.storeEntries(ctx, some, entries)
			}
			if err != nil || ctx.Err() != nil {
				return err
			}
			some, events = nil, 0
		}
	}
	if x.after = ""; len(found) == batch {
		x.after = found[batch-1].id
	}
	return nil
}

// storeEntries leaves out a task that has changed since it was found. So what an erasure has removed meanwhile does not come back.
func (s *Store) storeEntries(ctx context.Context, tasks []unindexed, entries map[string]*entry) error {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.id
	}
	return s.transact(ctx, func(t *txn) error {
		locked, err := ofTasks(t.ctx, t.Reader, func(u *unindexed) []any { return []any{&u.id, &u.doc} }, "SELECT id, doc FROM tasks WHERE id IN (?)"+s.index.lockIfFree, ids)
		if err != nil {
			return err
		}
		var unchanged []string
		spelled := map[string]string{}
		for _, found := range tasks {
			if !slices.ContainsFunc(locked, func(now unindexed) bool { return now.id == found.id && now.doc == found.doc }) {
				continue
			}
			if unchanged = append(unchanged, found.id); entries[found.id] != nil {
				spelled[found.id] = s.index.spell(entries[found.id].terms)
				if found.hasEntry {
					t.queue(statement{"DELETE FROM search_entries WHERE task = $1 AND terms <> $2", []any{found.id, spelled[found.id]}})
				}
			}
		}
		// One statement has them all, since FTS5 writes a segment for each.
		t.queue(statement{"INSERT INTO search_entries (task, tenant, terms) SELECT " + s.index.entries + " ON CONFLICT DO NOTHING", []any{encode(spelled)}})
		inChunks(unchanged, nil, func(places string, args []any) {
			t.queue(statement{"UPDATE tasks SET in_index = TRUE WHERE id IN (" + places + ")", args})
		})
		return nil
	})
}
