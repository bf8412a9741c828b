package httpapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const payingBack = `name: pay_back
description: Pays orders back.
input: {type: object, required: [id], properties: {id: {type: string}}}
steps:
  - {id: order, call: find, args: {id: "{{ input.id }}"}, on_error: {retry: 1, correct: [id]}}
  - {id: pay, for_each: steps.order.amounts, call: refund, args: {amount: "{{ item }}"}}
output: "{{ size(steps.pay) }}"
`

func TestADraftIsTriedWithNoToolAndNoTask(t *testing.T) {
	r := testreplica.Start(t, `
totals: {paid: {tools: [refund], sum: args.amount}}
policies:
  - {tools: [refund], undo: {call: charge, args: {amount: "{{ args.amount }}"}}}
  - {tools: [refund], when: totals.paid > 100, action: deny}
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: edith, key: edith, roles: [editor]}]}`, scripted.AsTold)
	r.Key = "root"
	r.AddTool("find", contracts.Read)
	r.AddTool("refund", contracts.Write)
	r.AddTool("charge", contracts.Write)
	try := func(content, given string) (api.Trial, error) {
		in := api.NewTrial{Content: content}
		require.NoError(t, json.Unmarshal([]byte(given), &in.Given))
		return r.As("edith").TryPlaybook(r.Ctx, in)
	}
	const found = `"input":{"id":"7"},"results":{"order":{"amounts":[60,`
	for given, want := range map[string]string{
		`{` + found + `30]}}}`:                           `completed 2: find{"id":"7"} refund{"amount":60} refund{"amount":30}`,
		`{` + found + `50]}}}`:                           `failed : find{"id":"7"} refund{"amount":60} refund{"amount":50} charge{"amount":60}`,
		`{` + found + `1]}},"errors":{"order":"Busy."}}`: `completed 2: find{"id":"7"} find{"id":"7"} refund{"amount":60} refund{"amount":1}`,
		`{"input":{"id":"7"},"errors":{"order":"No."}}`:  `waiting : find{"id":"7"} find{"id":"7"} ask_user{"question":"No.\nPlease give the correct id."}`,
		`{}`: `failed :`,
	} {
		trial, err := try(payingBack, given)
		require.NoError(t, err, given)
		got := fmt.Sprintf("%s %s:", trial.Status, trial.Output)
		for _, c := range trial.Calls {
			got += " " + c.Tool + string(c.Arguments)
		}
		assert.Equal(t, want, got, given)
	}
	trial, _ := try(payingBack, `{`+found+`50]}}}`)
	assert.Equal(t, []any{"require_approval, since no rule matches", true, "deny by policies[1]"}, []any{trial.Calls[1].Verdict, trial.Calls[1].Assumed, trial.Calls[2].Verdict})
	trial, _ = try(payingBack, `{`+found+strings.Repeat("0,", 600)+`0]}}}`)
	assert.Contains(t, trial.Reason, "ends after 500 calls")

	_, err := try(payingBack, `{"results":{"odrer":1}}`)
	assert.ErrorContains(t, err, "no such step")
	_, err = try("agents: {b: {}}", `{}`)
	assert.ErrorIs(t, err, contracts.Forbidden)
	assert.Empty(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})))
	assert.Len(t, testreplica.All(r, r.Definitions(r.Ctx)), 2)
}
