package record

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// longTask has more events, calls and requests than one transaction clears. Each holds the word secret.
func (f fixture) longTask(events int) string {
	return f.create(state.Task{Turn: state.Turn{Status: api.Completed}}, func(tx *draft) {
		for range events {
			tx.Append(api.Event{Data: &api.Message{Text: "secret"}})
		}
		for range rowsAtOnce + 1 {
			addCall(tx, call.Call{State: call.Ended, Note: "secret"})
			addRequest(tx, api.Request{Summary: "secret"})
		}
	})
}

func (f fixture) secrets() (rows []int) {
	for _, table := range []string{"events", "calls", "requests"} {
		rows = append(rows, must(one(f.Context(), f.Reader, "count", column[int], "SELECT count(*) FROM "+table+" WHERE doc LIKE '%secret%'")))
	}
	return rows
}

func aLongTaskIsErasedInBatches(f fixture) {
	id := f.longTask(2 * rowsAtOnce)
	require.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) {
		tx.changes.Task.Erased, tx.changes.Task.Salt, tx.changes.Erase = true, "", true
	})))
	assert.Equal(f, []int{rowsAtOnce + 1, 1, 1}, f.secrets())
	assert.Zero(f, must(f.Verify(f.Context(), id)).AlteredAt, "half-way")

	atOnce(2, func(int) { assert.NoError(f, f.FinishErasing(f.Context())) })
	assert.Equal(f, []int{0, 0, 0}, f.secrets())
	chain := must(f.Verify(f.Context(), id))
	assert.EqualValues(f, []int64{2*rowsAtOnce + 1, 0}, []int64{chain.Events, chain.AlteredAt})
	assert.Empty(f, must(f.Passes(f.Context(), PassErasure)))
}

func aLongTaskIsDeletedInBatches(f fixture) {
	id, later := f.longTask(eventsAtOnce), time.Now().Add(time.Hour)
	once, interrupt := context.WithCancel(f.Context())
	atomically, commits := f.atomically, 0
	f.atomically = func(ctx context.Context, work job) error {
		if commits++; commits == 2 {
			defer interrupt()
		}
		return atomically(ctx, work)
	}
	require.NoError(f, f.DeleteIdle(once, later))
	assert.Equal(f, []int{1, 1}, f.secrets()[1:])
	assert.True(f, must(f.Task(f.Context(), id)).Erased, "so it takes no message")
	_, err := f.Verify(f.Context(), id)
	assert.ErrorIs(f, err, contracts.NotFound)

	require.NoError(f, f.FinishErasing(f.Context()))
	assert.Equal(f, []int{0, 0, 0}, f.secrets())
	assert.Empty(f, must(f.TaskIDs(f.Context(), Page{Limit: 1})).Items)
	assert.Empty(f, must(f.Passes(f.Context(), PassDeletion)))
}

func aLongRunIsStoredInParts(f fixture) {
	var subject call.Call
	run := playbook.StartUndo("task", make([]playbook.Reversal, 200))
	id := f.create(state.Task{}, func(tx *draft) {
		subject = addCall(tx, call.Call{State: call.Steps})
		tx.changes.Runs = map[string]playbook.Run{subject.ID: run}
		run = run.Clone()
	})
	other := must(Open(f.Context(), f.address))
	defer other.Close()
	for i, replica := range []*Store{f.Store, other, other, f.Store} {
		stored := must(replica.Run(f.Context(), subject.ID))
		assert.JSONEq(f, encode(run), encode(stored))
		moved := stored.Clone()
		for _, r := range []*playbook.Run{&run, &moved} {
			playbook.Runner{Run: r}.Finish(playbook.Ended{Slot: ^(50 * i), Call: "undone"})
		}
		write := writing(func(tx *draft) { tx.changes.Runs = map[string]playbook.Run{subject.ID: moved} })
		require.Error(f, replica.Update(f.Context(), id, func(tx *Tx) error { return errors.Join(write(tx), errors.New("rolled back")) }))
		assert.JSONEq(f, encode(stored), encode(must(replica.Run(f.Context(), subject.ID))))
		require.NoError(f, replica.Update(f.Context(), id, write))
	}
	doc := must(one(f.Context(), f.Reader, "run", column[[]byte], "SELECT doc FROM runs"))
	assert.Error(f, json.Unmarshal(doc, new(playbook.Run)), "an earlier release must not take it for a run at its start")
}
