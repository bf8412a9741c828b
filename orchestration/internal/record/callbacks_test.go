package record

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

func (f fixture) accept(key string) (early []call.CalledBack) {
	f.create(state.Task{}, func(tx *draft) {
		early = must(tx.LockCallbackKey("t", key)).Early
		tx.changes.CallbackKeys = []state.CallbackKey{{Tool: "t", Key: key, Call: addCall(tx, call.Call{}).ID}}
	})
	return early
}

func aWebhookAndItsCallMeetInEitherOrder(f fixture) {
	const pairs = 20
	outcome, found := call.CalledBack{Via: "trigger:bank", Result: []byte(`"paid"`)}, make([]int, 2*pairs)
	atOnce(len(found), func(i int) {
		if key := fmt.Sprint(i / 2); i%2 == 0 {
			found[i] = len(f.accept(key))
		} else {
			found[i] = len(must(f.MatchOrKeep(f.Context(), "", "t", key, outcome)))
		}
	})
	for pair := range pairs {
		assert.Equal(f, 1, found[2*pair]+found[2*pair+1], "the second of the two must find the first")
	}

	must(f.MatchOrKeep(f.Context(), "", "t", "old", outcome))
	require.NoError(f, f.DropEarlyOutcomes(f.Context(), time.Now().Add(time.Second)))
	must(f.MatchOrKeep(f.Context(), "", "t", "new", outcome))
	require.NoError(f, f.DropEarlyOutcomes(f.Context(), time.Now().Add(-time.Hour)))
	assert.Empty(f, f.accept("old"))
	assert.Equal(f, []call.CalledBack{outcome}, f.accept("new"))
}

func aTriggersHistoryLosesNoChange(f fixture) {
	atOnce(8, func(int) {
		assert.NoError(f, f.ChangeHistory(f.Context(), "t", func(h *trigger.History) { h.LastRun.Task += "x" }))
	})
	assert.Equal(f, "xxxxxxxx", must(f.TriggerHistory(f.Context(), "t")).LastRun.Task)
}

func embeddingsAreKeptForEachModel(f fixture) {
	for range 2 {
		require.NoError(f, f.SaveEmbeddings(f.Context(), "m", []string{"a", "b\x00"}, [][]float32{{1, -0.25}, {0, 3}}))
	}
	assert.Equal(f, [][]float32{{0, 3}, nil, {1, -0.25}}, must(f.Embeddings(f.Context(), "m", []string{"b\x00", "c", "a"})))
	assert.Equal(f, [][]float32{nil}, must(f.Embeddings(f.Context(), "other", []string{"a"})))
}
