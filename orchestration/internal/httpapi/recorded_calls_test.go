package httpapi_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestRecordedCallsAreAsPolicySawThem(t *testing.T) {
	r := testreplica.Start(t, `
totals: {refunded: {tools: [refund], sum: args.amount}}
policies:
  - {tools: [refund], facts: {order: {call: look, args: {for: "{{ args.amount }}"}}}}
  - {tools: [refund], when: args.amount == 13, action: deny}
  - {tools: [refund], when: totals.refunded > 100, action: require_approval}
  - {action: allow}
`, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("look", contracts.Read)
	call := func(amount string, dryRun bool) string {
		in := api.NewCall{Tool: "refund", Arguments: []byte(`{"amount":` + amount + `}`), Origin: api.Origin{User: "ann", DryRun: dryRun}}
		return r.Must(r.Task(r.Ctx, r.Must(r.Call(r.Ctx, in)).ID, client.Wait(time.Minute))).ID
	}
	call("10", false)
	call("13", false)
	call("11", true)
	r.Must(r.Erase(r.Ctx, call("12", false)))
	edited := call("200", false)
	_, err := r.Decide(r.Ctx, r.OpenRequest(edited).ID, api.Decision{Decision: api.Approve, Arguments: []byte(`{"amount":150}`)})
	require.NoError(t, err)
	// The edit has brought a fact that its author has not seen.
	_, err = r.Decide(r.Ctx, r.OpenRequest(edited).ID, api.Decision{Decision: api.Approve})
	require.NoError(t, err)
	r.Output(edited)

	calls := testreplica.All(r, r.RecordedCalls(r.Ctx, client.CallFilter{}))
	require.Len(t, calls, 3, "no look-up, dry run or erased call")
	assert.Equal(t, &api.Judgement{Action: "allow", Rule: "policies[3]", PolicyVersion: 1, Totals: map[string]api.Value{"refunded": []byte("10")}}, calls[0].Judgement)
	assert.Equal(t, api.RecordedFact{Tool: "look", Arguments: []byte(`{"for":10}`), Result: []byte(`{"for":10}`)}, calls[0].Facts["order"])
	assert.True(t, calls[0].Ran)

	assert.Equal(t, "deny", calls[1].Judgement.Action)
	assert.NotZero(t, calls[1].NoEffectAt)

	assert.JSONEq(t, `{"amount":200}`, string(calls[2].Arguments))
	assert.JSONEq(t, `{"amount":150}`, string(calls[2].EditedArguments))
	assert.JSONEq(t, `{"for":200}`, string(calls[2].Facts["order"].Result))
	assert.Equal(t, api.Edited, calls[2].Decision)

	assert.Equal(t, calls[1:2], testreplica.All(r, r.RecordedCalls(r.Ctx, client.CallFilter{Call: calls[1].ID})))
	assert.Equal(t, calls[2:], testreplica.All(r, r.RecordedCalls(r.Ctx, client.CallFilter{Since: calls[2].ProposedAt})))
	assert.Equal(t, calls[:2], testreplica.All(r, r.RecordedCalls(r.Ctx, client.CallFilter{Until: calls[2].ProposedAt})))
}
