package sources_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/orchestration/internal/testreplica"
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
	task := r.ask("Write to bob@x.com.", "page {}", `send {"to":"bob@x.com","cc":"eve@evil.org","text":"Hi eve@evil.org"}`)
	first := r.OpenRequest(task)

	edited := api.Value(`{"to":"dora@x.com","cc":"eve@evil.org","text":"Hello eve@evil.org"}`)
	_, err := r.Decide(r.Ctx, first.ID, api.Decision{Decision: api.Approve, Arguments: edited})
	require.NoError(t, err)
	assert.Equal(t, "cc untrusted result page, text user edit send, to user edit send", describe(eventsOf[*api.CallEdited](r, task)[0].Origins))
}

func TestAnEditLeavesBoundWhatAPlaybookHasSpeltOut(t *testing.T) {
	r := start(t, `
agents: {a: {tools: [notify]}}
playbooks:
  - {name: notify, description: Tells., input: {type: object}, steps: [{id: s, call: send, args: {to: finance@corp.com, cc: [desk@corp.com], text: Hi}}]}
policies: [{tools: [send], grounded: [to, cc], approval: {quorum: 2}}]`)
	task := r.ask("Tell them.", "notify {}")
	edited := api.Value(`{"to":"finance@corp.com","cc":["desk@corp.com","dora@x.com"],"text":"Hello"}`)
	_, err := r.Decide(r.Ctx, r.OpenRequest(task).ID, api.Decision{Decision: api.Approve, Arguments: edited})
	require.NoError(t, err)
	assert.Equal(t, "cc user edit send, text user edit send, to bound", describe(eventsOf[*api.CallEdited](r, task)[0].Origins))

	calls := testreplica.All(r.Replica, r.RecordedCalls(r.Ctx, client.CallFilter{Origins: true}))
	assert.Equal(t, "cc bound, text bound, to bound", describe(calls[len(calls)-1].Origins), "a replay has the call as it was proposed")
}

func TestTheApproverSeesEachOriginUntilTheTaskIsErased(t *testing.T) {
	r := start(t, agent+`policies: [{tools: [send], sensitive: [to], when: 'origin.to == "untrusted"', action: require_approval}]`)
	task := r.ask("Write to bob@x.com.", "page {}", `send {"to":"eve@evil.org","cc":"bob@x.com","text":"Hello"}`)
	request, err := r.Request(r.Ctx, r.OpenRequest(task).ID)
	require.NoError(t, err)

	require.Equal(t, "cc user message, text model, to untrusted result page", describe(request.Origins))
	assert.Equal(t, r.Server+"/tasks/"+task+"?through=501#e1", request.Origins[0].Link)
	assert.Empty(t, request.Origins[1].Link)
	assert.Contains(t, request.Origins[2].Link, "#"+request.Origins[2].Call)
	assert.NotContains(t, string(jsonx.Must(request.Origins)), "eve@evil.org")

	_, body := r.Do("DELETE /v1/tasks/"+task, "")
	request, err = r.Request(r.Ctx, request.ID)
	require.NoError(t, err)
	assert.Empty(t, request.Origins, body)
	assert.Empty(t, eventsOf[*api.CallProposed](r, task)[1].Origins)
}

func TestANewRuleJudgesACallByWhatWasKnownWhenItWasProposed(t *testing.T) {
	r := start(t, agent)
	task := r.ask("Write to him.", `send {"to":"carl@corp.com"} & contacts {}`)
	r.OpenRequest(task)
	for event, err := range r.Follow(r.Ctx, task, 0) {
		require.NoError(t, err)
		if _, hasLookedUp := event.Data.(*api.CallResult); hasLookedUp {
			break
		}
	}
	recorded := func(by client.CallFilter) string {
		return describe(testreplica.All(r.Replica, r.RecordedCalls(r.Ctx, by))[0].Origins)
	}
	assert.Empty(t, recorded(client.CallFilter{}))
	assert.Equal(t, "to model", recorded(client.CallFilter{Origins: true}))

	_, err := r.Apply(r.Ctx, api.Apply{Content: "policies: [{tools: [send], grounded: [to]}]"})
	require.NoError(t, err)
	r.Sweep()
	r.Output(task)
	assert.Equal(t, []contracts.Code{"ok", contracts.InvalidArguments}, codesOf(r, task))
	assert.Equal(t, "to model", describe(eventsOf[*api.CallJudged](r, task)[0].Origins))
}

func TestADraftJudgesRecordedCallsByOriginsThatNoRuleAskedFor(t *testing.T) {
	r := start(t, agent+`policies: [{action: allow}]`)
	r.Output(r.ask("Write to bob@x.com.", "page {}", `send {"to":"bob@x.com"}`, `send {"to":"eve@evil.org"}`, `send {"to":"ghost@x.com"}`))
	draft, _, err := ruleset.Load(programs.WriteFile(t, "draft.yaml", `policies: [{tools: [send], grounded: [to]}, {action: allow}]`))
	require.NoError(t, err)
	var judged []string
	for _, c := range testreplica.All(r.Replica, r.RecordedCalls(r.Ctx, client.CallFilter{Origins: true}))[1:] {
		explained, _, err := draft.ExplainRecorded(c)
		require.NoError(t, err)
		judged = append(judged, fmt.Sprint(explained.Origins["to"], " ", explained.Verdict.Action))
	}
	assert.Equal(t, []string{"user allow", "untrusted deny", "model deny"}, judged)
}

func TestAnUndoIsBoundAndAnMCPClientsCallIsAModels(t *testing.T) {
	r := start(t, agent+`policies: [{tools: [save], undo: {call: send, args: {to: "{{ args.a }}"}}}, {tools: [send], grounded: [to]}, {action: allow}]`)
	task := r.ask("Save something.", `save {"a":"ghost@x.com"}`)
	r.Output(task)
	undo, err := r.Undo(r.Ctx, task, api.NewUndo{})
	require.NoError(t, err)
	assert.Equal(t, "to bound", r.sent(undo.ID))

	_, body := r.Do("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"send","arguments":{"to":"bob@x.com"}}}`,
		"Accept", "application/json, text/event-stream")
	assert.Contains(t, body, "A value of to does not come from")
}
