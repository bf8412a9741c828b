package httpapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// offered rebuilds each of a task's prompts from the record, and lists its tools.
func offered(r *testreplica.Replica, task string) (rounds []string) {
	for _, event := range testreplica.All(r, r.Events(r.Ctx, task)) {
		if _, isRequest := event.Data.(*api.ModelRequest); !isRequest {
			continue
		}
		body, err := r.Prompt(r.Ctx, task, event.Seq)
		require.NoError(r.T, err)
		var prompt struct {
			Tools []struct{ Function struct{ Name string } }
		}
		require.NoError(r.T, json.Unmarshal(body, &prompt))
		var names []string
		for _, tool := range prompt.Tools {
			names = append(names, tool.Function.Name)
		}
		rounds = append(rounds, strings.Join(names, " "))
	}
	return rounds
}

func TestAnAgentFindsOnlyItsOwnTools(t *testing.T) {
	r := testreplica.Start(t, `
agents:
  a: {tools: [find_tools, "crm_*", refund, helper], pinned_tools: [refund]}
  helper: {description: Helps., tools: [find_tools, "admin_*"]}
policies: [{action: allow}]`, scripted.AsTold)
	for _, name := range []string{"refund", "crm_get_customer", "crm_list_orders", "admin_delete_customer"} {
		r.RegisterTool(contracts.Tool{Name: name, Description: "It is " + name})
	}
	task := r.Ask("crm_get_customer {}\nfind_tools {\"query\": \"customers\"}")
	refused, found, _ := strings.Cut(r.Output(task), " | ")
	assert.Contains(t, refused, "The tools you may use are: [find_tools, helper, refund]. For any other, call find_tools first")
	assert.Equal(t, `{"tools":[{"name":"crm_get_customer","description":"It is crm_get_customer"}]}`, found)
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: `crm_get_customer {"id": 1} & helper {"input": "find_tools {\"query\": \"customer\"}"}`}))
	assert.Contains(t, r.Output(task), `{"id":1}`)

	const first, later = "find_tools helper refund", "crm_get_customer find_tools helper refund"
	assert.Equal(t, []string{first, first, later, later, "find_tools", "admin_delete_customer find_tools", later}, offered(r, task))
}

func TestAWorkersOwnFindToolsComesFirst(t *testing.T) {
	r := testreplica.Start(t, "agents: {a: {tools: [find_tools, look]}}", scripted.AsTold)
	r.AddTool("find_tools", contracts.Read)
	r.AddTool("look", contracts.Read)
	task := r.Ask(`find_tools {"mine": true}`)
	assert.Equal(t, `results: {"mine":true}`, r.Output(task))
	assert.Equal(t, "find_tools look", offered(r, task)[0])
}

func TestTheRecordKeepsTheWholeOfAShortenedResult(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	r.RegisterTool(contracts.Tool{Name: "look", Effect: contracts.Read, Shorten: "{'id': result.id, 'size': size(result.notes)}"})
	whole := fmt.Sprintf(`{"id":7,"notes":%q}`, strings.Repeat("x", 40_000))
	task := r.Ask("look " + whole)
	assert.Equal(t, `results: {"id":7,"size":40000}`, r.Output(task))
	stored, err := r.Result(r.Ctx, task, r.Await(task, api.Completed).Calls[0].Call)
	require.NoError(t, err)
	assert.Equal(t, whole, string(stored))
	assert.Equal(t, []string{"look", "look"}, offered(r, task), "there is no excerpt to read on in")
}

func TestACircleIsRefusedWhenItIsApplied(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	r.AddTool("look", contracts.Read)
	for _, c := range []struct{ file, refusal string }{
		{"agents: {a: {description: A, tools: [b]}, b: {description: B}}", ""},
		{"agents: {b: {description: B, tools: [a]}}", "file:1: agents.b.tools: these call each other in a circle: a → b → a"},
		{"playbooks: [{name: outer, steps: [{id: s, call: inner}]}, {name: inner, steps: [{id: s, call: look}]}]", ""},
		{"{name: inner, steps: [{id: s, call: outer}]}", "in a circle"},
		{"{name: other, steps: [{id: s, call: a}]}", "that is an agent"},
	} {
		if _, err := r.Apply(r.Ctx, api.Apply{Content: c.file}); c.refusal == "" {
			require.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.refusal)
		}
	}
	assert.JSONEq(t, `{"s": {"s": {}}}`, r.Output(callTool(r, "outer")))
}

func TestAnUndoKnowsWhatAnOuterPlaybookHasTakenBack(t *testing.T) {
	r := testreplica.Start(t, `
policies: [{tools: [mail], action: deny}, {action: allow}]
playbooks:
  - {name: inner, steps: [{id: room, call: book, undo: {call: unbook}}]}
  - {name: works, steps: [{id: trip, call: inner}]}
  - {name: fails, steps: [{id: trip, call: inner}, {id: tell, call: mail}]}`, scripted.AsTold)
	for _, tool := range []string{"book", "unbook", "mail"} {
		r.AddTool(tool, contracts.Write)
	}
	for playbook, want := range map[string]struct {
		ends api.Status
		undo api.UndoStatus
	}{"works": {api.Completed, api.UndoDone}, "fails": {api.Failed, api.UndoDoneBefore}} {
		task := r.Await(callTool(r, playbook), want.ends).ID
		var report api.UndoReport
		require.NoError(t, json.Unmarshal([]byte(r.Output(r.Must(r.Undo(r.Ctx, task, api.NewUndo{})).ID)), &report))
		require.Len(t, report.Calls, 1)
		assert.Equal(t, want.undo, report.Calls[0].Status, playbook)
	}
}

func TestADryRunListsTheCallsOfAnotherAgent(t *testing.T) {
	r := testreplica.Start(t, `
agents: {a: {tools: [clerk]}, clerk: {description: Pays., tools: [pay]}}
policies: [{action: allow}]`, scripted.AsTold)
	r.AddTool("pay", contracts.Write)
	message := api.NewMessage{Input: `clerk {"input": "pay {}"}`}
	dry := r.Await(r.Must(r.Submit(r.Ctx, api.NewTask{Agent: "a", NewMessage: message, Origin: api.Origin{DryRun: true}})).ID, api.Completed)
	require.Len(t, dry.Previewed, 1)
	assert.Equal(t, "pay", dry.Previewed[0].Tool)
}

func TestAnAgentThatHidesAToolIsAWarning(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	r.AddTool("pay", contracts.Write)
	_, err := r.ApplyFile(r.Ctx, api.Apply{Content: "agents: {pay: {description: Pays.}}\nstrict: true"})
	assert.ErrorContains(t, err, `agent "pay" has the name of a tool`)
}

func TestAnUndoGoesUnderAnAgentThatARuleCallsAWrite(t *testing.T) {
	r := testreplica.Start(t, `
agents: {a: {tools: [clerk]}, clerk: {description: Pays., tools: [pay]}}
policies: [{tools: [clerk], effect: write}, {tools: [pay], undo: {call: take_back}}, {action: allow}]`, scripted.AsTold)
	r.AddTool("pay", contracts.Write)
	r.AddTool("take_back", contracts.Write)
	task := r.Ask(`clerk {"input": "pay {}"}`)
	r.Output(task)
	assert.Contains(t, r.Output(r.Must(r.Undo(r.Ctx, task, api.NewUndo{})).ID), `"undo_tool":"take_back"`)
}
