package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
)

func TestConsoleShowsEvaluationsAsSuch(t *testing.T) {
	w := start(t, withEvaluators, obedient)
	w.Key, w.env = "root", []string{"CALLYARD_KEY=ci"}
	w.worker("refund")
	link := trials(w.report(w.suite(`{agent: a, cases: [{name: hi, messages: [Hello], expect: {status: failed}}]}`)))["hi"].Link
	canned := &api.Evaluation{Results: []api.CannedResult{{Tool: "refund", Result: []byte(`"canned"`)}}}
	played, earnest := w.request(w.must(w.as("ci").Submit(w.ctx, rehearsal("refund {}", canned))).ID), w.request(w.submit("refund {}"))
	root, ci, other := w.signedIn("root"), w.signedIn("ci"), w.signedIn("other")
	const badge = `<span class="badge">evaluation</span>`

	assert.Contains(t, ci.get(strings.TrimPrefix(link, w.API)).html, badge, "the report's link opens for whoever ran it")
	assert.Contains(t, root.get("/?show=all").html, earnest.ID)
	assert.NotContains(t, root.get("/?show=all").html, played.ID)
	for _, c := range []struct {
		who             *visitor
		path            string
		played, earnest bool
	}{
		{root, "/tasks", false, true}, {root, "/tasks?evaluations=too", true, true}, {root, "/tasks?evaluations=only", true, false},
		{ci, "/", true, false}, {ci, "/tasks?evaluations=too", true, false}, {other, "/tasks", false, false},
	} {
		page := c.who.get(c.path).html
		assert.Equal(t, []bool{c.played, c.played, c.earnest},
			[]bool{strings.Contains(page, played.Task), strings.Contains(page, badge), strings.Contains(page, earnest.Task)}, c.path)
	}

	t.Log("an evaluator reaches their own evaluations, and nothing else")
	for v, request := range map[*visitor]api.Request{ci: earnest, other: played} {
		at := "/tasks/" + request.Task
		for _, refused := range []shown{
			v.get(at), v.get(at + "/live"), v.get(at + "/calls/" + request.Call + "/result"), v.get("/requests/" + request.ID),
			v.post(at+"/messages", "input", "Hi"), v.post(at + "/cancel"), v.post("/requests/"+request.ID, "decision", "approve"),
		} {
			assert.Equal(t, http.StatusNotFound, refused.StatusCode, refused.Request.URL.Path)
		}
	}
	assert.Equal(t, http.StatusForbidden, ci.post("/tasks", "agent", "a", "input", "Hi").StatusCode)
	assert.Contains(t, ci.get("/tasks/"+played.Task).html, "decides this alone")
	ci.post("/requests/"+played.ID, "decision", "approve")
	assert.Equal(t, "results: canned", w.output(played.Task))
	assert.Contains(t, root.get("/tools").html, "None yet", "a canned attempt says nothing of the tool")
}

func TestConsoleShowsWhatAClientSentAlong(t *testing.T) {
	path, w := findBrowser(t), startDoors(t)
	got := w.complete(with(chat(role("system", "Be <b>kind</b>."), "My shoes came today.", role("assistant", "Do they fit?"), `refund {"order":4711}`), "user", "u1"))
	w.complete(chat("Hello"))
	w.output(w.must(w.Submit(w.ctx, rehearsal("Is size 42 in stock?", &api.Evaluation{}))).ID)
	b := w.browser(path)
	b.open(strings.TrimPrefix(got.Callyard.WaitingFor.URL, w.API))
	b.signIn("secret")
	b.submit(`.card [href^="/tasks/"]`)
	b.sees("h1", `refund {"order":4711}`)
	b.sees(".past summary", "2 earlier messages")
	b.click(".past summary")
	b.click(".instructions summary")
	b.sees(".past", "Do they fit?")
	b.sees(".instructions", "Be <b>kind</b>.")
	b.look("history")
	b.open("/tasks?evaluations=too")
	b.look("evaluations")
}

func TestConsoleKeepsStepsUnderACallFromAnEarlierPage(t *testing.T) {
	w := start(t, allowAll+"playbooks: [{name: many, description: d, input: {type: object, properties: {items: {type: array}}}, steps: [{id: each, for_each: input.items, call: find}]}]", obedient)
	w.worker("find, effect: read")
	task := w.call("many", `{"items":[`+strings.Repeat("0,", 210)+`0]}`)
	assert.Greater(t, w.reaches(task, api.Completed).LastEvent, int64(1000))
	_, story, _ := strings.Cut(w.visitor().get("/tasks/"+task).html, "Earlier events")
	parent, steps, nested := strings.Cut(story, "</details>\n\n<ol class=\"timeline\">")
	assert.True(t, nested)
	assert.Equal(t, 1, strings.Count(parent, `class="call"`))
	assert.Contains(t, parent, "<code>many</code>")
	assert.Contains(t, parent, "began among the earlier events")
	assert.Contains(t, steps, "each[210]")
}
