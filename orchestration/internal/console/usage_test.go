package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestATaskShowsItsCostOnlyIfItsModelHasAPrice(t *testing.T) {
	r := testreplica.StartWithModels(t, `models:
  default: {base_url: SCRIPTED, model: paid, price: {input: 3, cached_input: 0.3, output: 15}}
  local: {base_url: SCRIPTED, model: local}
agents: {a: {}, free: {model: local}}`, func(scripted.Request) scripted.Reply {
		return scripted.Reply{Raw: func(w http.ResponseWriter) {
			_, _ = fmt.Fprint(w, `{"choices":[{"message":{"content":"done"},"finish_reason":"stop"}],
				"usage":{"prompt_tokens":900,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":700}}}`)
		}}
	})
	pageOf := func(agent string) string {
		task := r.Must(r.Submit(r.Ctx, api.NewTask{Agent: agent, NewMessage: api.NewMessage{Input: "go"}})).ID
		r.Output(task)
		return newVisitor(r).get("/tasks/" + task).html
	}
	paid := pageOf("a")
	assert.Contains(t, paid, "900 in (700 cached), 50 out, cost 0.00156<", "for the reply")
	assert.Contains(t, paid, "<dt>Cost</dt><dd>0.00156<", "for the task")
	free := pageOf("free")
	assert.Equal(t, 2, strings.Count(free, "900 in (700 cached), 50 out<"))
	assert.NotRegexp(t, "[Cc]ost", free)
}

func TestASummaryIsShownAsTextWithItsWrites(t *testing.T) {
	var rounds atomic.Int64
	r := testreplica.StartWithModels(t, `models: {default: {base_url: SCRIPTED, model: m, context_window: 4000}}
agents: {a: {tools: [pay], when_too_long: summarize, max_rounds: 10}}
policies: [{action: allow}]`, func(request scripted.Request) scripted.Reply {
		if len(request.Tools) == 0 {
			return scripted.Reply{Text: "<b>Ann</b> pays."}
		}
		if round := rounds.Add(1); round <= 8 {
			return scripted.Reply{Calls: []scripted.Call{{Name: "pay", Arguments: fmt.Sprintf(`{"note":"<i>%d %s"}`, round, strings.Repeat("x", 800))}}}
		}
		return scripted.Reply{Text: "done"}
	})
	r.AddTool("pay", contracts.Write)
	task := r.Ask("Pay all orders.")
	r.Output(task)

	shown := newVisitor(r).get("/tasks/" + task)
	assert.Contains(t, shown.html, "The earlier conversation was summarised")
	assert.Contains(t, shown.source, "&lt;b&gt;Ann&lt;/b&gt; pays.")
	assert.Contains(t, shown.html, `<code>pay</code> succeeded<small>{"note":"<i>`)
	assert.Regexp(t, `<code>pay</code> succeeded \(\d earlier calls\)`, shown.html)
	assert.NotContains(t, shown.source, "<i>")
	assert.NotContains(t, shown.source, `class="text spoken"`, "no request is left open")

	r.Must(r.Erase(r.Ctx, task))
	assert.NotContains(t, newVisitor(r).get("/tasks/"+task).html, "Ann")
}
