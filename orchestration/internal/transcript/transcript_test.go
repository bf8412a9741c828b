package transcript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

func TestMessagesNeverComeBetweenACallAndItsResult(t *testing.T) {
	calls := &api.ModelReply{Through: 1, Calls: []api.ModelCall{{ID: "a"}, {ID: "b"}}}
	answer := &api.ModelReply{Through: 6, Text: "done"}
	entries := Build([]api.Event{
		{Seq: 1, Data: &api.Message{Text: "first"}},
		{Seq: 2, Data: &api.Message{Text: "while the model answers"}},
		{Seq: 3, Data: calls},
		{Seq: 4, Call: "b", Data: &api.CallResult{Error: contracts.Errorf(contracts.Rejected, "no")}},
		{Seq: 5, Data: &api.Message{Text: "while a call runs"}},
		{Seq: 6, Call: "a", Data: &api.CallResult{Result: api.Value(`"靴 <b>"`)}},
		{Seq: 7, Data: &api.Message{Text: "unread"}},
		{Seq: 8, Data: answer},
	})
	assert.Equal(t, []Entry{
		{Seq: 1, Text: "first"},
		{Seq: 3, Reply: calls, Results: []string{"靴 <b>", `{"error":{"code":"rejected","message":"no"}}`}},
		{Seq: 2, Text: "while the model answers"},
		{Seq: 5, Text: "while a call runs"},
		{Seq: 8, Reply: answer, Results: []string{}},
		{Seq: 7, Text: "unread"},
	}, entries)
}

func TestAResultIsNeverEmpty(t *testing.T) {
	assert.NotEmpty(t, render("a", &api.CallResult{Result: api.Value(`""`)}))
}
