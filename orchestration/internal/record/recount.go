package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// storedEntry names one row of total_entries.
type storedEntry struct {
	sumID
	call string
}

// removeEntries takes out one batch of a total's entries that meet a condition, and reports whether more may.
func (t *txn) removeEntries(name, condition string, values ...any) (more bool) {
	f := filter{}
	f.add("name =", name)
	f.require(condition, values...)
	found, err := all(t.ctx, t.Reader, func(e *storedEntry) []any { return []any{&e.Name, &e.Basis, &e.keyDigest, &e.call} },
		fmt.Sprintf("SELECT name, basis, key_digest, call_id FROM total_entries%s LIMIT %d", f.where(), batch), f.args...)
	t.err = cmp.Or(t.err, err)
	changeSums(t, found, func(e storedEntry) sumID { return e.sumID }, func(s *sum, e storedEntry) { s.removeCall(e.call) })
	return len(found) == batch
}

// ExpireEntries takes out one batch of the entries that have left a total's window, and reports whether more may have.
func (s *Store) ExpireEntries(ctx context.Context, total state.Total, window time.Duration) (more bool, err error) {
	cutOff := micros(Now().Add(-window))
	keys, err := all(ctx, s.Reader, column[string], fmt.Sprintf(
		"SELECT key_digest FROM total_entries WHERE name = $1 AND basis = $2 AND at <= $3 ORDER BY at LIMIT %d", batch), total.Name, total.Basis, cutOff)
	if len(keys) == 0 {
		return false, err
	}
	return len(keys) == batch, s.transact(ctx, func(t *txn) error {
		// By its age and under its lock, since a call that starts meanwhile begins its window anew.
		changeSums(t, keys, func(key string) sumID { return sumID{total, key} }, func(s *sum, _ string) {
			s.remove(ofSumUnindexed+" AND call_id = (SELECT call_id FROM total_entries"+ofSum+" AND at <= $4 ORDER BY at LIMIT 1)", cutOff)
		})
		return nil
	})
}

// Recount is what a pass over the calls on record needs to know of a total.
type Recount struct {
	// Total has no basis if it has been removed.
	state.Total
	Counts func(tool string) bool
	// EntryOf says what a call adds, if anything.
	EntryOf func(context.Context, call.Call, state.Task) (_ state.Entry, has bool, _ error)
}

// RemoveOutdated takes out the entries that earlier versions of a total have made, and this one would not.
func (s *Store) RemoveOutdated(ctx context.Context, pass Pass, total Recount) error {
	kinds, err := all(ctx, s.Reader, func(e *state.Entry) []any { return []any{&e.Total.Basis, &e.Tool} },
		"SELECT DISTINCT basis, tool FROM total_entries WHERE name = $1", total.Name)
	for _, kind := range kinds {
		for more := kind.Total.Basis != total.Basis || !total.Counts(kind.Tool); more && err == nil; {
			err = s.inPass(ctx, &pass, pass.Done, func(t *txn) error {
				more = t.removeEntries(total.Name, "basis = %s AND tool = %s", kind.Total.Basis, kind.Tool)
				return ctx.Err()
			})
		}
	}
	return err
}

// RecountSome brings a total in line with the next calls on record, and reports whether there are more.
func (s *Store) RecountSome(ctx context.Context, pass *Pass, total Recount) (more bool, err error) {
	page, err := all(ctx, s.Reader, func(c *call.Call) []any { return []any{&c.ID, &c.Task, &c.Tool} },
		fmt.Sprintf("SELECT id, task, tool FROM calls WHERE id > $1 ORDER BY id LIMIT %d", batch), pass.Done)
	if len(page) == 0 {
		return false, err
	}
	last, calls, tasks := page[len(page)-1].ID, []string{}, []string{}
	for _, c := range page {
		if total.Counts(c.Tool) {
			calls, tasks = append(calls, c.ID), append(tasks, c.Task)
		}
	}
	return true, s.inPass(ctx, pass, last, func(t *txn) error {
		if len(calls) == 0 {
			return nil
		}
		return t.recount(total, calls, tasks, s.forUpdate)
	})
}

// recount locks the tasks, so that no call ends between being read and being counted.
func (t *txn) recount(total Recount, callIDs, taskIDs []string, forUpdate string) error {
	places, args := placeholders(nil, taskIDs)
	tasks, tasksErr := all(t.ctx, t.Reader, taskFields, selectTask+" WHERE id IN ("+places+") ORDER BY id"+forUpdate, args...)
	places, args = placeholders(nil, callIDs)
	calls, err := all(t.ctx, t.Reader, callFields, selectCall+" WHERE id IN ("+places+")", args...)
	if err = errors.Join(tasksErr, err); err != nil {
		return err
	}
	var entries []state.Entry
	taskOf := map[string]state.Task{}
	for _, c := range calls {
		task := tasks[slices.IndexFunc(tasks, func(task state.Task) bool { return task.ID == c.Task })]
		if entry, has, err := total.EntryOf(t.ctx, c, task); err != nil {
			return err
		} else if has {
			entries, taskOf[c.ID] = append(entries, entry), task
		}
	}
	sumOfEntry := func(entry state.Entry) sumID { return sumOf(entry.Total, taskOf[entry.Call].Tenant, entry.Key) }
	changeSums(t, entries, sumOfEntry, func(s *sum, entry state.Entry) {
		if entry.Removed {
			s.removeCall(entry.Call)
		} else {
			s.add(entry, taskOf[entry.Call])
		}
	})
	return nil
}
