package sources_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const agent = `agents: {a: {tools: ["*"]}}` + "\n"

func codesOf(r replica, task string) (codes []contracts.Code) {
	for _, result := range eventsOf[*api.CallResult](r, task) {
		if codes = append(codes, "ok"); result.Error != nil {
			codes[len(codes)-1] = result.Error.Code
		}
	}
	return codes
}

func TestAnUngroundedCallIsInvalidUntilItsValueHasBeenLookedUp(t *testing.T) {
	r := start(t, agent+`policies: [{tools: [send], action: allow}, {tools: ["se*"], grounded: [to, cc]}]`)
	task := r.ask("Write to Carl.", `send {"to":"carl@corp.com"}`, "contacts {}", `send {"to":"carl@corp.com"}`)
	r.Output(task)

	assert.Equal(t, []contracts.Code{contracts.InvalidArguments, "ok", "ok"}, codesOf(r, task))
	assert.Equal(t, "The call was not run. A value of to does not come from the user, the context or a trusted result. "+
		"Ask the user, or look it up with a tool, and then give it exactly as it is written there. Do not guess.",
		eventsOf[*api.CallResult](r, task)[0].Error.Message)
	assert.Nil(t, eventsOf[*api.CallProposed](r, task)[1].Origins, "no rule asks about contacts")
}

func TestAnEditGroundsWhatItChangesAndNothingElse(t *testing.T) {
	r := start(t, agent+`policies: [{tools: [send], grounded: [to], approval: {quorum: 2}}]`)
	task := r.ask("Write to bob@x.com.", "page {}", `send {"to":"bob@x.com","cc":"eve@evil.org"}`)
	first := r.OpenRequest(task)

	_, err := r.Decide(r.Ctx, first.ID, api.Decision{Decision: api.Approve, Arguments: api.Value(`{"to":"dora@x.com","cc":"eve@evil.org"}`)})
	require.NoError(t, err)
	assert.Equal(t, "cc untrusted result page, to user edit send", describe(eventsOf[*api.CallEdited](r, task)[0].Origins))
}
