package lifecycle_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// try decides an input, and leaves no trace of it.
func (m *memory) try(input lifecycle.Input) (lifecycle.Outcome, error) {
	minted := maps.Clone(m.minted)
	defer func() { m.minted, m.onlyTrying = minted, false }()
	m.onlyTrying = true
	return m.decide(input)
}

// expectTogether returns a check, to be called once the input has been applied alone.
func (m *memory) expectTogether(input lifecycle.Input) (check func(lifecycle.Outcome)) {
	switch input.(type) {
	case lifecycle.Replied, lifecycle.NoReply, lifecycle.Start, lifecycle.Finish:
	default:
		return func(lifecycle.Outcome) {}
	}
	if m.compared == nil {
		return func(lifecycle.Outcome) {}
	}
	advance := lifecycle.Advance{Until: m.now.Add(time.Second)}
	both, bothErr := m.try(lifecycle.Together{input, advance})
	return func(first lifecycle.Outcome) {
		// A playbook makes only so many moves in one change, so two changes may take it further.
		if second, err := m.try(advance); err == nil && bothErr == nil && !slices.ContainsFunc(first.Open.Calls, call.Call.Yielded) {
			m.compared(
				[]any{both.EachStarted[0], both.Events, both.Deliveries, both.Open, both.Next.Park, both.Next.WaitUntil, len(both.Next.Ask)},
				[]any{first.Started, slices.Concat(first.Events, second.Events), slices.Concat(first.Deliveries, second.Deliveries),
					second.Open, second.Next.Park, second.Next.WaitUntil, len(second.Next.Ask)})
		}
	}
}

func TestInputsDoInOneChangeWhatTheyDoInSeveral(t *testing.T) {
	comparisons := 0
	for number := uint64(0); number < 500 && !t.Failed(); number++ {
		m := newMemory("support")
		m.compared = func(asOne, asTwo any) {
			comparisons++
			require.JSONEq(t, string(jsonx.Must(asTwo)), string(jsonx.Must(asOne)), "run %d", number)
		}
		assert.Empty(t, play(m, *seed, number).broken)
	}
	assert.Greater(t, comparisons, 1000)
}

func TestAWorkflowThatStillAsksIsNotOverdue(t *testing.T) {
	m := newMemory("support")
	must(m.apply(lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: "hello"}}))
	must(m.apply(lifecycle.Advance{Until: m.now, Replica: "first"}))
	m.now = m.now.Add(lifecycle.OverdueAfter - time.Second)
	must(m.apply(lifecycle.StillAsking{}))
	m.now = m.now.Add(time.Second)
	assert.Empty(t, must(m.apply(lifecycle.WakeIfOverdue{})).Deliveries)
	m.now = m.now.Add(lifecycle.OverdueAfter)
	assert.Len(t, must(m.apply(lifecycle.WakeIfOverdue{})).Deliveries, 1)
	assert.Equal(t, "first", m.task.Workflow.Replica, "or its Advance would be taken for lost")
}
