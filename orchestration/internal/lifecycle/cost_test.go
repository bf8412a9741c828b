package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

func TestAReplyOfManyWritesIsAppliedTwice(t *testing.T) {
	m := newMemory("support")
	must(m.apply(lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: "Refund everybody."}}))
	asked := must(m.apply(lifecycle.Advance{Until: m.now})).Next.Ask[0]
	calls := make([]string, round.MaxCalls)
	for i := range calls {
		calls[i] = fmt.Sprintf(`refund {"amount": 1.%03d}`, i)
	}

	outcome := must(m.apply(m.replied(exchangeFor(asked, inForce), strings.Join(calls, " & "))))

	assert.Len(t, outcome.Deliveries, round.MaxCalls)
	assert.Len(t, outcome.Calls, round.MaxCalls, "each call is written once")
	assert.Equal(t, 2, m.applications)
}

func TestAPlaybookWhoseStepsEndAtOnceTakesSeveralChanges(t *testing.T) {
	for _, size := range []struct{ itemBytes, mostStepsInAChange int }{{1, 8}, {4000, 1}} {
		const items = 30
		m := newMemory("")
		arguments := jsonx.Must(map[string]any{"shops": slices.Repeat([]string{strings.Repeat("a", size.itemBytes)}, items)})
		input := lifecycle.Input(lifecycle.Call{
			Proposal: admission.Proposer{}.Propose(m.newID("call"), must(inForce.PlaybookOrTool("purge")), arguments),
		})
		most := 0
		for range items + 1 {
			most = max(most, len(must(m.apply(input)).Calls)-1)
			m.now = m.now.Add(time.Millisecond)
			input = lifecycle.Advance{Until: m.now}
		}
		assert.Equal(t, api.Completed, m.task.Turn.Status)
		assert.Len(t, m.calls, 1+items)
		assert.Equal(t, size.mostStepsInAChange, most)
	}
}

func TestALargeResultIsKeptWholeAndReadOn(t *testing.T) {
	m := newMemory("support")
	ask := func() round.Exchange {
		return exchangeFor(must(m.apply(lifecycle.Advance{Until: m.now})).Next.Ask[0], inForce)
	}
	must(m.apply(lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: "Read it."}}))
	first := ask()
	assert.NotContains(t, first.Event.Tools, toolnames.ReadResult)
	must(m.apply(m.replied(first, `get_order {"id": 7}`)))
	claim := claimOf("call_001/1", "w")
	must(m.apply(lifecycle.Start{Claim: claim, Version: 1}))
	large := jsonx.Must(strings.Repeat("a", transcript.ExcerptBytes) + "the end")

	finished := must(m.apply(lifecycle.Finish{Claim: claim, Outcome: contracts.Succeeded, Result: large}))
	assert.Equal(t, large, finished.Results["call_001"])
	assert.Equal(t, len(large)-2, finished.Events[1].Data.(*api.CallResult).Size)

	const readAt = `read_result {"call": "call_001", "offset": %d}`
	read := must(m.apply(m.replied(ask(), fmt.Sprintf(readAt+" & "+readAt+" & "+readAt, 0, 1, transcript.ExcerptBytes))))
	assert.Equal(t, 2, m.applications, "all excerpts are asked for at once")
	assert.Regexp(t, "^the end\n.*This is the end", api.Text(read.Events[len(read.Events)-1].Data.(*api.CallResult).Result))
}
