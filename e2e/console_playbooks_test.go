package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const consoleSales = `
allow_apply: true
agents: {sales: {tools: ['*', ask_user, handoff, set_reminder]}}
policies:
  - {tools: [grant_credit], approval: {background: true}}
  - {action: allow}
playbooks:
  - {name: fixed, description: From the file., steps: [{id: only, ask: {question: Why?}}]}
auth:
  keys:
    - {name: sam, key: sam, roles: [admin]}
    - {name: edith, key: edith, roles: [editor]}
    - {name: audrey, key: audrey, roles: [auditor]}
`

const consoleOnboarding = `name: onboard_customer
description: Create a business customer, check the VAT id and welcome the team.
input:
  type: object
  properties:
    company: {type: string}
    vat_id: {type: string}
    team: {type: array, items: {type: string}}
  required: [company, vat_id, team]
steps:
  - id: customer
    call: create_customer
    args: {company: "{{ input.company }}"}
    undo: {call: delete_customer, args: {id: "{{ result.id }}"}}
  - id: vat
    call: check_vat
    args: {vat_id: "{{ input.vat_id }}"}
    on_error: {retry: 2, correct: [vat_id], then: handoff}
  - id: plan
    ask: {question: "Which plan does {{ input.company }} want?", choices: [Starter, Business, Enterprise]}
  - id: letter
    model: {prompt: "Write a short welcome to the {{ steps.plan }} plan."}
  - id: welcome
    when: steps.plan != 'Starter'
    for_each: input.team
    parallel: 4
    call: send_mail
    args: {to: "{{ item }}", body: "{{ steps.letter }}"}
`

// salesScript plays an agent that onboards a customer, and follows a message that spells calls out.
func salesScript(request scripted.Request) scripted.Reply {
	first := request.Said("user")[0]
	switch {
	case strings.Contains(first, " {"):
		return scripted.AsTold(request)
	case strings.HasPrefix(first, "Write"):
		return scripted.Reply{Text: "Welcome to the Business plan!"}
	}
	return []scripted.Reply{
		{Calls: []scripted.Call{{Name: "onboard_customer", Arguments: `{"company":"Acme","vat_id":"DE811907980","team":["ada@example.com","li@example.com"]}`}}},
		{Calls: []scripted.Call{{Name: "set_reminder", Arguments: `{"text":"Ask Acme how the first week went.","in":"168h"}`}}},
		{Text: "Acme is set up on the Business plan. I will remind you in a week."},
	}[len(request.Said("assistant"))]
}

func startSales(t *testing.T) *world {
	w := start(t, consoleSales, salesScript)
	w.Key = "sam"
	w.backend.HandleFunc("/create_customer", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, `{"id":2093}`) })
	w.worker("create_customer", "delete_customer", "check_vat, effect: read", "send_mail", "grant_credit")
	return w
}

func TestConsoleFollowsAPlaybook(t *testing.T) {
	path, w := findBrowser(t), startSales(t)
	b := w.browser(path)
	_, err := w.Apply(w.ctx, api.Apply{Content: consoleOnboarding})
	require.NoError(t, err)
	b.open("/")

	t.Log("the inbox takes a choice, and hands back")
	ask := func(input string) string {
		return w.must(w.Submit(w.ctx, api.NewTask{Agent: "sales", NewMessage: api.NewMessage{Input: input}})).ID
	}
	task := ask("Please onboard Acme, VAT id DE811907980, with Ada and Li.")
	question := "#" + w.request(task).ID
	const handoff = `handoff {"summary":"The customer wants to pay by bank draft.","reason":"No tool changes the way of payment."}`
	handedBack, closed, typed := ask(handoff), ask(handoff), ask(`ask_user {"question":"Which size?"}`)
	cardOf := func(task string) string { return "#" + w.request(task).ID }
	backCard, closedCard, typedCard := cardOf(handedBack), cardOf(closed), cardOf(typed)
	b.signIn("sam")
	b.checkLayout("questions")
	assert.Contains(t, w.signedIn("sam").get("/tasks").html, "Waits for question: Which plan does Acme want?")
	b.fill(question+" [name=answer]", "not sent, since a choice is pressed")
	b.submit(question + " [value=Business]")
	b.fill(typedCard+" [name=answer]", "42, wide")
	b.submit(typedCard + " [value=answer]")
	assert.Equal(t, "results: 42, wide", w.output(typed))
	b.fill(backCard+" [name=answer]", "Drafts are fine.")
	b.submit(backCard + " [value=answer]")
	assert.Equal(t, "results: Drafts are fine.", w.output(handedBack))
	b.fill(closedCard+" [name=answer]", "We will call you.")
	b.submit(closedCard + " [value=close]")
	assert.Equal(t, "We will call you.", w.output(closed))
	b.open("/tasks/" + closed)
	b.sees(".answer b", "sam")

	t.Log("steps stand under their call, and a reminder can be cancelled")
	w.output(task)
	b.open("/tasks/" + task)
	assert.Equal(t, "customer,vat,plan,letter,welcome[0],welcome[1]",
		b.eval(`[...document.querySelectorAll(".call .call .step")].map((step) => step.textContent)`))
	b.sees(".call .call .thought", "Welcome to the Business plan!")
	b.sees(".call .call .vote q", "Business")
	b.sees(".call .call:nth-child(3) .gist", "Which plan does Acme want?")
	b.sees("#story .scheduled", "Scheduled")
	b.checkLayout("steps")
	b.click(".wait summary")
	b.submit(".wait button")
	b.sees("#story .cancelled", "Cancelled")
	assert.Empty(t, w.reaches(task, api.Completed).WaitingFor)

	t.Log("a call that outlives its round is not shown as done, and its outcome comes live")
	later := ask(`grant_credit {"amount":500} & set_reminder {"text":"Call Acme.","in":"1s"}`)
	b.open("/tasks/" + later)
	b.sees(".reminder", "Call Acme.")
	b.sees(".call .badge", "Waiting")
	b.checkLayout("pending")
	b.submit(".card [value=approve]")
	b.sees("#story", "grant_credit has succeeded")
	b.sees(".call .badge", "Succeeded")

	t.Log("an erased playbook's steps keep no content")
	erase, _ := http.NewRequestWithContext(w.ctx, http.MethodDelete, w.API+"/v1/tasks/"+task, nil)
	erase.Header.Set("Authorization", "Bearer sam")
	require.Less(t, w.visitor().read(http.DefaultClient.Do(erase)).StatusCode, 300)
	b.open("/tasks/" + task)
	b.sees(".call .call .vote", "Answered by sam")
	assert.NotRegexp(t, "Acme|Business", b.eval("document.body.textContent"))
	b.open("/tools")
	b.sees("#tool-onboard_customer", "a playbook")
}
