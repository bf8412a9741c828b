package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAMessageStandsUnderTheNameOfWhoeverWroteIt(t *testing.T) {
	r := startShop(t)
	task, root := askFor(r, "app", "ada", "Hi"), signedIn(r, "root")
	r.Output(task)
	shown := root.post("/tasks/"+task+"/messages", "input", "Support here").html
	assert.Regexp(t, `(?s)<b>ada</b> <span>via app</span>.*>Hi<.*<b>root</b> <span>in the conversation of ada</span>.*>Support here<`, shown)
	assert.Equal(t, 1, strings.Count(shown, "<b>ada</b>"))
}

func TestTheMessageBoxSaysWhatItWillDo(t *testing.T) {
	r := startShop(t)
	question, root := r.OpenRequest(r.Ask(`ask_user {"question":"Which one?\r\nRed or blue?"}`)), signedIn(r, "root")
	at := "/tasks/" + question.Task
	assert.Contains(t, root.get(at).html, "Answer the question <q>Which one?\nRed or blue?</q>")
	assert.NotContains(t, root.get(at).html, "Continue the conversation")
	assert.NotRegexp(t, `\\u000a`, root.get(at).html+root.get("/tasks").html)

	root.post(at+"/messages", "input", "Red,\nplease", "question", question.ID)
	assert.Equal(t, "results: Red,\nplease", r.Output(question.Task))
	assert.NotRegexp(t, `\\u000a`, root.get(at).html+root.get("/tasks").html)
	assert.Contains(t, root.get(at).html, "<span>Continue the conversation</span>")
	assert.Contains(t, root.post(at+"/messages", "input", "Blue", "question", question.ID).html, "no longer waits for an answer")

	root.post(at+"/messages", "input", largeRefund, "question", "")
	r.Await(question.Task, api.Waiting)
	waiting := root.get(at).html
	assert.Contains(t, waiting, "This decides no open request")
	assert.Regexp(t, `(?s)<details id="cancel" class="confirm">.*Cancel this task\?.*Yes, cancel the task.*</details>`, waiting, "it asks, with no script")
}

func TestOnlyAModelsProseIsMarkdown(t *testing.T) {
	r := testreplica.Start(t, "agents: {a: {}}", func(request scripted.Request) scripted.Reply { return scripted.Reply{Text: request.Said("user")[0]} })
	pageOf := func(input string) string {
		task := r.Ask(input)
		r.Output(task)
		return newVisitor(r).get("/tasks/" + task).html
	}
	prose := pageOf("It is **done**")
	assert.Contains(t, prose, `<p class="text">It is **done**</p>`, "the user's")
	assert.Contains(t, prose, `<div class="markdown"><p>It is <strong>done</strong></p>`)
	for _, asItIs := range []string{`{"glob":"*a*"}`, strings.Repeat(">", 100) + " *deep*"} {
		assert.Equal(t, 2, strings.Count(pageOf(asItIs), `<p class="text">`+asItIs+"</p>"))
	}
}

func TestSubAgentsHaveTheirCostAndEachRoundItsPrompt(t *testing.T) {
	r := testreplica.StartWithModels(t, `models: {default: {base_url: SCRIPTED, model: paid, price: {input: 1000, output: 1000}}}
agents: {a: {tools: [warehouse]}, warehouse: {description: Knows the stock., instructions: Count <b>pairs</b>.}}
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: app, key: app, roles: [submitter]}, {name: clerk, key: clerk, roles: [approver]},
  {name: audrey, key: audrey, roles: [auditor]}]}`, scripted.AsTold)
	task, root := r.Ask(`warehouse {"input":"Size 42?"}`), signedIn(r, "root")
	r.Output(task)
	shown := root.get("/tasks/" + task).html
	assert.Regexp(t, `class="sub-agent"><a href="#call_\w+">warehouse</a><small>\d+ in, \d+ out, cost 0\.\d+`, shown)

	prompts := regexp.MustCompile(`href="(/tasks/\w+/prompts/(\d+))"`).FindAllStringSubmatch(shown, -1)
	require.Len(t, prompts, 3)
	for _, prompt := range prompts {
		var seq int64
		_, _ = fmt.Sscan(prompt[2], &seq)
		sent, err := r.Prompt(r.Ctx, task, seq)
		require.NoError(t, err)
		assert.Equal(t, string(sent), root.get(prompt[1]+"?download").source)
	}
	ofSubAgent := prompts[1][1]
	assert.Contains(t, root.get(ofSubAgent).html, "Prompt of round 2 of warehouse")
	assert.Contains(t, root.get(ofSubAgent).html, "Size 42?")
	assert.NotContains(t, root.get(ofSubAgent).source, "<b>pairs")
	for key, want := range map[string]int{"app": http.StatusNotFound, "clerk": http.StatusForbidden, "audrey": http.StatusOK} {
		byAPI, _ := r.Do("GET /v1"+ofSubAgent, "", "Authorization", "Bearer "+key)
		assert.Equal(t, []int{want, want}, []int{byAPI.StatusCode, signedIn(r, key).get(ofSubAgent).StatusCode}, key)
	}
	for _, seq := range []string{"1", "0", "-5", "99999", "x"} {
		assert.Equal(t, http.StatusNotFound, root.get("/tasks/"+task+"/prompts/"+seq).StatusCode, seq)
	}
	r.Must(r.Erase(r.Ctx, task))
	assert.Equal(t, http.StatusNotFound, root.get(ofSubAgent).StatusCode)
	assert.NotContains(t, root.get("/tasks/"+task).html, "/prompts/")
}
