package record

import (
	"context"
	"math"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/activity"
)

const (
	// committedWithin is how late after its time a change may appear: a transaction's time-out, and room for the replicas' clocks to differ.
	committedWithin = 3 * timeout
	// sumEvery spares the database a commit in each second.
	sumEvery     = 10 * time.Second
	countsAtOnce = 2048
)

// SumActivity adds up the counts that no other can still come before, as many as it can before ctx ends.
func (s *Store) SumActivity(ctx context.Context, now time.Time) (err error) {
	for more := true; more && err == nil; {
		more, err = s.sumSome(ctx, now.Add(-committedWithin).Truncate(sumEvery))
	}
	if ctx.Err() != nil {
		return nil // the next sweep goes on
	}
	return err
}

func (s *Store) sumSome(ctx context.Context, before time.Time) (more bool, _ error) {
	from, err := one(ctx, s.Reader, "progress", column[int64], "SELECT summed_until FROM activity_progress LIMIT $1", 1)
	if err != nil || from >= before.UnixMicro() {
		return false, err
	}
	entries, err := s.countsBetween(ctx, from, before.UnixMicro(), countsAtOnce)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	if more = len(entries) == countsAtOnce; more { // the progress is a time, so the last microsecond is taken whole
		last := entries[countsAtOnce-1].At
		before = last.Add(time.Microsecond)
		ofLast, err := s.countsBetween(ctx, last.UnixMicro(), before.UnixMicro(), math.MaxInt32)
		if err != nil {
			return false, err
		}
		entries = append(slices.DeleteFunc(entries, func(e activity.Entry) bool { return e.At.Equal(last) }), ofLast...)
	}
	rows, err := s.sumsWith(ctx, entries)
	if err != nil {
		return false, err
	}
	return more, s.transact(ctx, func(t *txn) error {
		// The sums change only with the progress, so those that were read before this transaction are still right.
		if t.exec("UPDATE activity_progress SET summed_until = $1 WHERE summed_until = $2", before.UnixMicro(), from) == 0 {
			return nil
		}
		t.queue(inserts("activity_sums (tenant, step, begins, agent, doc)", rows, " ON CONFLICT (tenant, step, begins, agent) DO UPDATE SET doc = excluded.doc")...)
		for step, kept := range activity.Kept {
			t.queue(statement{"DELETE FROM activity_sums WHERE step = $1 AND begins < $2", []any{step.Microseconds(), before.Add(-kept).UnixMicro()}})
		}
		return nil
	})
}

type sumKey struct {
	tenant       string
	step, begins int64
	agent        string
}

// sumsWith returns the rows that the entries change, as they will be.
func (s *Store) sumsWith(ctx context.Context, entries []activity.Entry) (rows [][]any, _ error) {
	sums := map[sumKey]*activity.Counts{}
	for _, entry := range entries {
		for _, tenant := range slices.Compact([]string{"", entry.Tenant}) {
			for step := range activity.Kept {
				key := sumKey{tenant, step.Microseconds(), entry.At.Truncate(step).UnixMicro(), entry.Agent}
				if sums[key] == nil {
					sums[key] = &activity.Counts{Agent: entry.Agent}
				}
				sums[key].Add(entry.Counts)
			}
		}
	}
	for key, sum := range sums {
		row := []any{key.tenant, key.step, key.begins, key.agent}
		stored, err := all(ctx, s.Reader, docColumn[activity.Counts], "SELECT doc FROM activity_sums WHERE tenant = $1 AND step = $2 AND begins = $3 AND agent = $4", row...)
		if err != nil {
			return nil, err
		}
		sum.Add(append(stored, activity.Counts{})[0])
		rows = append(rows, append(row, encode(sum)))
	}
	return rows, nil
}
