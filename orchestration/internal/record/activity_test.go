package record

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/activity"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

func (f fixture) startedIn(ctx context.Context, name string) (started int64, complete bool) {
	period := must(activity.PeriodUntil(name, Now()))
	found := must(f.Activity(ctx, period))
	return period.Overview(found.Entries, nil).All.Total.Started, found.Until.IsZero()
}

func activityIsSummedOnce(f fixture) {
	for _, tenant := range []string{"", "acme", "acme", "globex"} {
		f.create(state.Task{Agent: "a", Tenant: tenant}, func(tx *draft) { tx.Append(api.Event{Data: &api.TaskCompleted{}}) })
	}
	check := func(when string) {
		for _, period := range []string{"day", "month"} {
			for ctx, want := range map[context.Context]int64{f.Context(): 4, tenancy.Only(f.Context(), "acme"): 2, tenancy.Only(f.Context(), "other"): 0} {
				started, _ := f.startedIn(ctx, period)
				assert.Equal(f, want, started, "%s, a %s", when, period)
			}
		}
	}
	sums := func() int {
		return must(one(f.Context(), f.Reader, "count", column[int], "SELECT count(*) FROM activity_sums"))
	}
	require.NoError(f, f.SumActivity(f.Context(), Now()))
	assert.Zero(f, sums(), "an earlier change may still commit")
	check("before the sweep")

	atOnce(8, func(int) {
		assert.NoError(f, f.SumActivity(f.Context(), Now().Add(2*committedWithin)))
		check("among sweeps")
	})
	require.NoError(f, f.write(f.Context(), "DELETE FROM tasks"))
	check("without the tasks")

	later := Now().Add(32 * 24 * time.Hour)
	f.create(state.Task{}, nothing)
	require.NoError(f, f.write(f.Context(), "UPDATE events SET counts_at = $1", later.UnixMicro()))
	require.NoError(f, f.SumActivity(f.Context(), later.Add(2*committedWithin)))
	assert.Equal(f, 2, sums(), "those that no period reaches are gone")
}

func aBacklogOfActivityIsNamedAndSummed(f fixture) {
	const changes = maxUnsummed + 100
	task := f.create(state.Task{}, nothing)
	// More than a batch share a microsecond.
	require.NoError(f, f.write(f.Context(), `INSERT INTO events (task, seq, type, parent, digest, hash, tool, person, doc, counts, counts_at)
		WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < $1)
		SELECT task, n, type, '', '', '', '', '', doc, counts, counts_at - n / 3000 FROM events, copies WHERE task = $2`, changes, task))
	_, complete := f.startedIn(f.Context(), "week")
	assert.False(f, complete)
	require.NoError(f, f.SumActivity(f.Context(), Now().Add(2*committedWithin)))
	started, complete := f.startedIn(f.Context(), "week")
	assert.EqualValues(f, changes, started)
	assert.True(f, complete)
}
