package evalruns_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const helpfulAgent = `
models:
  default: {provider: llamacpp, base_url: SCRIPTED, model: scripted, stream: false, temperature: 0, max_tokens: 64, extra: {seed: 7}}
agents:
  a:
    instructions: Sell.
    tools: [shop.refund, ask_user, find_tools, set_reminder]
    bind: {customer: user}
    tool_choice: required
    parallel_tool_calls: false
    must_succeed: [shop.refund]
    output_schema: {type: object}
auth: {keys: [{name: root, key: root, roles: [admin]}]}
`

// bareReplica has a scripted model, and also returns the bodies that it has been sent for a question.
func bareReplica(t *testing.T, script func(question string, try int) scripted.Reply) (*testreplica.Replica, func(question string) []string) {
	var mu sync.Mutex
	bodies := map[string][]string{}
	r := testreplica.StartWithModels(t, helpfulAgent, func(request scripted.Request) scripted.Reply {
		mu.Lock()
		defer mu.Unlock()
		question := request.Said("user")[0]
		bodies[question] = append(bodies[question], string(request.Body))
		return script(question, len(bodies[question]))
	})
	r.AddToolWith("shop.refund", contracts.Write, `{"type":"object","properties":{"order":{"type":"integer"},"customer":{"type":"string"}},"required":["order"]}`)
	return r, func(question string) []string {
		mu.Lock()
		defer mu.Unlock()
		return bodies[question]
	}
}

func refund(arguments ...string) (reply scripted.Reply) {
	for _, written := range arguments {
		reply.Calls = append(reply.Calls, scripted.Call{Name: "shop_refund", Arguments: written})
	}
	return reply
}

func TestABareRequestIsTheQuestionAndTheToolsAlone(t *testing.T) {
	r, sent := bareReplica(t, func(string, int) scripted.Reply { return refund(`{"order":7}`) })
	task := testreplica.NewTask("Refund 7.")
	task.Evaluation = &api.Evaluation{Bare: true, Run: []string{"shop.refund"}}
	id := r.Must(r.Submit(r.Ctx, task, client.Wait(time.Minute))).ID
	r.Await(id, api.Completed)

	require.Len(t, sent("Refund 7."), 1)
	assert.JSONEq(t, `{
		"model": "scripted", "temperature": 0, "max_tokens": 64, "seed": 7, "stream": false, "parallel_tool_calls": true,
		"messages": [{"role": "system", "content": "Sell."}, {"role": "user", "content": "Refund 7."}],
		"tools": [{"type": "function", "function": {"name": "shop_refund", "description": "", "parameters":
			{"type": "object", "properties": {"order": {"type": "integer"}, "customer": {"type": "string"}}, "required": ["order"]}}}]
	}`, sent("Refund 7.")[0])

	var types []string
	for event, err := range r.Events(r.Ctx, id) {
		require.NoError(t, err)
		if types = append(types, event.Data.EventType()); event.Data.EventType() == "model.request" {
			rebuilt, err := r.Prompt(r.Ctx, id, event.Seq)
			require.NoError(t, err)
			assert.JSONEq(t, sent("Refund 7.")[0], string(rebuilt))
		}
	}
	assert.Equal(t, []string{"message", "model.request", "model.reply", "call.proposed", "call.result", "task.completed"}, types)

	_, err := r.Send(r.Ctx, id, api.NewMessage{Input: "And 8."})
	assert.ErrorIs(t, err, contracts.Conflict)
}

func TestABareReplyIsScoredAsItCame(t *testing.T) {
	const seven, none = "calls: [{tool: shop.refund, arguments: {order: 7}}]", "calls: []"
	raw := func(status int, body string) scripted.Reply {
		return scripted.Reply{Raw: func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}}
	}
	empty := raw(http.StatusOK, `{"choices":[{"message":{"content":""},"finish_reason":"stop"}]}`)
	cases := map[string]struct {
		first  scripted.Reply
		expect string
	}{
		"passes":                       {refund(`{"order":7}`), seven},
		"passes beside its schema":     {refund(`{"order":7,"customer":1}`), seven},
		"passes with nothing":          {empty, none},
		"passes with text":             {scripted.Reply{Text: `shop_refund({"order":7})`}, none},
		"passes at the second request": {raw(http.StatusServiceUnavailable, "{}"), seven},
		"fails quoted":                 {refund(`{"order":"7"}`), seven},
		"fails wrapped":                {refund(string(jsonx.Must(`{"order":7}`))), seven},
		"fails broken":                 {refund(`{"order":7`), "calls: [{tool: shop.refund}]"},
		"fails with an invalid call":   {refund(`{}`), none},
		"fails with one more":          {refund(`{"order":7}`, `[`), seven},
		"fails with another tool":      {scripted.Reply{Calls: []scripted.Call{{Name: "search", Arguments: "{}"}}}, none},
		"fails with nothing":           {empty, seven},
		"fails with text":              {scripted.Reply{Text: `<tool_call>{"name":"shop_refund","arguments":{"order":7}}</tool_call>`}, seven},
		"fails unreadable":             {raw(http.StatusOK, `{"choices":[{"message":{"content":"Here."},"finish_reason":"tool_calls"}]}`), none},
	}
	r, sent := bareReplica(t, func(question string, try int) scripted.Reply {
		if try == 1 {
			return cases[question].first
		}
		return refund(`{"order":7}`)
	})
	source := "agent: a\ncases:\n- {name: long, messages: [one, two], expect: {calls: []}}\n"
	for name, c := range cases {
		source += fmt.Sprintf("- {name: %s, messages: [%[1]s], people: [{decision: approve}], expect: {%s}}\n", name, c.expect)
	}
	suite, err := eval.Load(programs.WriteFile(t, "suite.yaml", source))
	require.NoError(t, err)
	require.NoError(t, suite.KeepSingleMessages())
	assert.Equal(t, []string{"a bare model is sent one message, so these cases are left out: long"}, suite.Warnings())

	runner := eval.Runner{Server: r.Client, Bare: true, Repeat: 1, Concurrency: 4, Timeout: time.Minute, Progress: func(int, int, eval.Verdict) {}}
	report, err := runner.Run(r.Ctx, suite)
	require.NoError(t, err)
	require.Len(t, report.Models[0].Cases, len(cases))
	for _, c := range report.Models[0].Cases {
		trial, verdict, requests := c.Trials[0], eval.Failed, 1+strings.Count(c.Name, "second request")
		if strings.HasPrefix(c.Name, "passes") {
			verdict = eval.Passed
		}
		assert.Equal(t, verdict, trial.Verdict, "%s: %+v", c.Name, trial)
		assert.Equal(t, []int{requests, requests}, []int{len(sent(c.Name)), trial.Requests}, c.Name)
		if invalid, known := map[string]int{"passes": 0, "fails with an invalid call": 1, "fails with one more": 1}[c.Name]; known {
			assert.Equal(t, invalid, trial.InvalidCalls, c.Name)
		}
	}
	assert.True(t, store(r, "root", api.NewEvalRun{Report: jsonx.Must(report)}).Models[0].Bare)
}
