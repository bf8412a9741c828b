package record

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

func (f fixture) know(id string) (known *Known) {
	require.NoError(f, f.Update(f.Context(), id, func(tx *Tx) error {
		known = tx.Known(must(tx.LoadOpen()))
		return nil
	}))
	return known
}

func aKnownStateIsWrittenOnlyIfItHolds(f fixture) {
	for meanwhile, change := range map[string]func(*draft, call.Call){
		"nothing":  nil,
		"an event": func(tx *draft, _ call.Call) { tx.Append(api.Event{Data: &api.Message{}}) },
		"a renewal": func(tx *draft, c call.Call) {
			c.Lease = c.Lease.Add(time.Second)
			tx.SaveCall(c)
		},
		"a pause": func(tx *draft, _ call.Call) { tx.nextGeneration() },
	} {
		var running call.Call
		id := f.create(state.Task{}, func(tx *draft) { running = addCall(tx, call.Call{State: call.Running, Lease: tx.Now}) })
		known, generation := f.know(id), must(f.Generation(f.Context()))
		if change != nil {
			require.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) { change(tx, running) })))
		}
		before := f.know(id)

		next := draft{&Tx{txn: &txn{Now: Now()}}, state.Changes{Task: known.Task}}
		next.Append(api.Event{Data: &api.Message{Text: "decided from memory"}})
		running.State = call.Backoff
		next.changes.Calls = []state.ChangedCall{{Call: running}}
		tx, err := f.WriteIfUnchanged(f.Context(), known, generation, next.Now, next.changes)
		if change != nil {
			assert.ErrorIs(f, err, ErrOutdated, meanwhile)
			assert.Equal(f, before, f.know(id), meanwhile)
		} else if assert.NoError(f, err) {
			assert.Equal(f, f.know(id), tx.Known(state.Open{Calls: []call.Call{running}}))
		}
		assert.Zero(f, must(f.Verify(f.Context(), id)).AlteredAt, meanwhile)
	}
}

func unattendedTasksHaveNoLiveReplica(f fixture) {
	must(f.Announce(f.Context(), "silent", true))
	since := Now().Add(time.Microsecond)
	assert.Len(f, must(f.Announce(f.Context(), "live", true)), 2)
	on := func(replica string, overdueIn time.Duration) string {
		return f.create(state.Task{Workflow: state.WorkflowState{Active: true, Replica: replica, OverdueAt: Now().Add(overdueIn)}}, nothing)
	}
	on("live", 0)
	on("silent", time.Hour)
	f.create(state.Task{}, nothing)
	lost := []string{on("silent", 0), on("gone", 0), on("", 0)}
	assert.Equal(f, lost, must(f.Unattended(f.Context(), Now(), since)))
}

func signsOfLifeAreStoredTogether(f fixture) {
	var tools []string
	for i := range 70 {
		tools = append(tools, fmt.Sprint("t", i))
		_, _, err := f.Register(f.Context(), contracts.Register{Worker: "w", Tool: contracts.Tool{Name: tools[i]}})
		require.NoError(f, err)
	}
	since := Now()
	assert.Equal(f, map[string][]string{"w": {"new"}, "gone": {"t0"}},
		must(f.NoteSeen(f.Context(), map[string][]string{"w": append(tools[1:], "t1", "new"), "gone": {"t0"}})))
	require.NoError(f, f.ForgetWorkers(f.Context(), since))
	for i, tool := range tools {
		assert.Equal(f, min(i, 1), must(f.CountWorkers(f.Context(), tool)), tool)
	}
}
