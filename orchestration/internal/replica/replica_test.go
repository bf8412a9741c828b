package replica

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

func inVirtualTime(t *testing.T, test func(t *testing.T, old, young *Self)) {
	synctest.Test(t, func(t *testing.T) {
		store, err := record.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"))
		require.NoError(t, err)
		defer store.Close()
		test(t, New(store), New(store))
	})
}

func TestTheOldestReplicaThatCanWorkLeads(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, old, young *Self) {
		leading := func(oldReachesNATS, youngReachesNATS bool) []bool {
			for range 2 {
				require.NoError(t, errors.Join(young.Announce(t.Context(), youngReachesNATS), old.Announce(t.Context(), oldReachesNATS)))
			}
			return []bool{old.Leads(), young.Leads()}
		}
		assert.Equal(t, []bool{true, false}, leading(true, true))
		assert.Equal(t, []bool{false, true}, leading(false, true))
		assert.Equal(t, []bool{true, false}, leading(false, false))
		assert.True(t, young.HasOthers())

		for _, goes := range []func(){func() { time.Sleep(leadsFor + time.Second) }, func() { require.NoError(t, old.Leave(t.Context())) }} {
			leading(true, true)
			goes()
			require.NoError(t, young.Announce(t.Context(), true))
			assert.True(t, young.Leads())
			assert.False(t, young.HasOthers())
		}
	})
}

func TestASilentReplicaLosesItsTasks(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, old, young *Self) {
		began := time.Now()
		for _, r := range []*Self{old, young} {
			require.NoError(t, r.Announce(t.Context(), true))
			task := state.Task{ID: r.ID, Workflow: state.WorkflowState{Active: true, Replica: r.ID, OverdueAt: began.Add(lifecycle.OverdueAfter)}}
			require.NoError(t, r.record.Create(t.Context(), task, func(tx *record.Tx) error { return tx.Write(state.Changes{Task: tx.Task}) }))
		}
		taken := func(healthySince time.Time) (tasks []string) {
			require.NoError(t, young.Announce(t.Context(), true))
			require.NoError(t, young.TakeOver(t.Context(), healthySince, func(_ context.Context, task string, _ time.Time) error {
				tasks = append(tasks, task)
				return nil
			}))
			return tasks
		}
		time.Sleep(silence)
		assert.Empty(t, taken(began))
		time.Sleep(time.Second)
		assert.Equal(t, []string{old.ID}, taken(began))
		assert.Empty(t, taken(time.Now().Add(-time.Second)), "after an outage, the other may not have had its turn")
		assert.Empty(t, taken(time.Time{}))
	})
}
