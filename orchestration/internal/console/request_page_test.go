package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func fetched(r *testreplica.Replica, key, id string) api.Request {
	r.T.Helper()
	request, err := r.As(key).Request(r.Ctx, id)
	require.NoError(r.T, err)
	return request
}

func TestAnApproverSeesTheLastThreeMessagesAndNoResultUntilTheyAreErased(t *testing.T) {
	r := startShop(t)
	task := r.Ask("first")
	for _, input := range []string{"second", "third " + strings.Repeat("é", 2000), `refund {"amount":120}`} {
		r.Output(task)
		r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: input}))
	}
	id, cfo := r.OpenRequest(task).ID, signedIn(r, "cfo")
	page := cfo.get("/requests/" + id).html
	assert.Regexp(t, `(?s)2 earlier messages.*second.*third é{997}….*refund \{"amount":120\}.*Its condition is <code>args.amount > 100`, page)
	assert.NotContains(t, page, ">first")

	cfo.post("/requests/"+id, "decision", "approve")
	signedIn(r, "controller").post("/requests/"+id, "decision", "approve")
	r.Output(task)
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "afterwards"}))
	r.Output(task)
	assert.Contains(t, cfo.get("/requests/"+id).html, "The call succeeded.")
	assert.NotRegexp(t, "afterwards|Result", cfo.get("/requests/"+id).html)
	assert.Equal(t, &api.CallOutcome{State: "succeeded", Attempts: 1}, fetched(r, "cfo", id).Outcome)
	assert.JSONEq(t, `{"amount":120}`, string(fetched(r, "audrey", id).Outcome.Result))

	r.Must(r.Erase(r.Ctx, task))
	assert.Zero(t, fetched(r, "audrey", id).RequestBackground)
	assert.Contains(t, cfo.get("/requests/"+id).html, "The content was erased")
}

func TestAnEditIsMadeInAFormAndBothRequestsShowIt(t *testing.T) {
	r := testreplica.Start(t, strings.Replace(shop, "handoff]}", "handoff], bind: {customer: user}}", 1), scripted.AsTold)
	r.AddToolWith("refund", contracts.Write, `{"type":"object","properties":{"amount":{"type":"number","maximum":500},"iban":{"type":"string"},"customer":{"type":"string"}}}`)
	task := r.Must(r.Submit(r.Ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: largeRefund}, Origin: api.Origin{User: "ada"}})).ID
	old, cfo, controller := r.OpenRequest(task).ID, signedIn(r, "cfo"), signedIn(r, "controller")
	assert.Regexp(t, `(?s)name="arg/amount".*value="120".*customer <span class="muted">· Set by the system.*>ada<`, cfo.get("/").html)
	controller.post("/requests/"+old, "decision", "approve")

	refused := cfo.post("/requests/"+old, "decision", "edit", "arg/amount", "900", "comment", "Less.")
	assert.Equal(t, http.StatusUnprocessableEntity, refused.StatusCode)
	assert.Regexp(t, `(?s)>Less\.</textarea>.*-edit" open>.*aria-invalid="true" value="900".*Must be at most 500\.`, refused.html)

	inbox := cfo.post("/requests/"+old, "decision", "edit", "arg/amount", "110.50", "from", "inbox").html
	edited := fetched(r, "cfo", fetched(r, "cfo", old).Next)
	assert.Regexp(t, `(?s)Edited, and waiting for others.*href="/requests/`+edited.ID, inbox)
	assert.JSONEq(t, `{"amount":110.50,"iban":"DE02","customer":"ada"}`, string(edited.Arguments))
	require.Len(t, edited.Edits, 1)
	assert.Equal(t, []api.ArgumentChange{{Path: "amount", Was: []byte("120"), Is: []byte("110.50")}}, edited.Edits[0].Changes)
	assert.Regexp(t, `(?s)Edited by cfo.*/requests/`+old+`.*<del>120</del> → <ins>110.50</ins>`, controller.get("/").html)

	before := cfo.get("/requests/" + old).html
	assert.Regexp(t, `(?s)class="badge ">Edited<.*The approval of controller has lapsed.*/requests/`+edited.ID+`">See the edited request`, before)
	assert.NotContains(t, before, "Approved by")
}

func TestARetrySaysSoAndTheNextCardIsNotTheSame(t *testing.T) {
	r := startShop(t)
	r.AnswerWith("refund", func(int) contracts.Outcome { return contracts.Unknown })
	task, clerk := r.Ask(`refund {"amount":5}`), signedIn(r, "clerk")
	clerk.post("/requests/"+r.OpenRequest(task).ID, "decision", "approve")
	first := r.OpenRequest(task)
	require.Equal(t, api.KindOutcome, first.Kind)
	assert.NotContains(t, clerk.get("/").html, "was run again")

	answer := clerk.post("/requests/"+first.ID, "decision", "retry", "from", "inbox").html
	assert.Contains(t, answer, "Ordered to run again")
	assert.NotContains(t, answer, "Settled")
	second := r.OpenRequest(task)
	assert.Contains(t, clerk.get("/").html, "It was run again on the order of <b>clerk</b>")
	assert.Regexp(t, `(?s)its outcome is unknown again.*/requests/`+second.ID, clerk.get("/requests/"+first.ID).html)

	clerk.post("/requests/"+second.ID, "decision", "succeeded", "result", "{“id”: 7}")
	assert.Equal(t, `results: {"id":7}`, r.Output(task))
	assert.JSONEq(t, `{"id":7}`, string(fetched(r, "root", first.ID).Outcome.Result))
}

func TestAHandoffNeverEndsWithAnEmptyAnswer(t *testing.T) {
	r := startShop(t)
	request := r.OpenRequest(r.Ask(`handoff {"summary":"Help.","reason":"Stuck."}`))
	assert.Contains(t, signedIn(r, "clerk").post("/requests/"+request.ID, "decision", "close", "answer", " ").html, "Write an answer before you close it")

	_, err := r.Decide(r.Ctx, request.ID, api.Decision{Decision: api.Close})
	require.NoError(t, err)
	assert.Equal(t, "A person has closed this matter.", r.Output(request.Task))
	assert.Contains(t, signedIn(r, "clerk").get("/requests/"+request.ID).html, ">Closed<")
	assert.Contains(t, signedIn(r, "audrey").get("/tasks/"+request.Task).html, `class="badge closed"`)
	for _, list := range []string{"/tasks", "/audit"} {
		shown := signedIn(r, "audrey").get(list).html
		assert.Contains(t, shown, "not handed back", list)
		assert.NotRegexp(t, `class="(failed|alarming)"`, shown, list)
	}
}

func TestAnApprovalThatNewFactsHaveOvertakenIsShownAsLapsed(t *testing.T) {
	rules := "policies:\n  - {tools: [refund], facts: {order: {call: look, watch: [paid]}}}\n  - {tools: [refund], when: facts.order.paid > 0, action: require_approval}\n"
	r := testreplica.Start(t, strings.Replace(shop, "policies:\n", rules, 1), scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	var lookUps atomic.Int64
	r.Serve(contracts.Tool{Name: "look", Description: "Look.", Effect: contracts.Read, Parameters: []byte(`{"type":"object"}`)}, func(contracts.Started) contracts.Finish {
		return contracts.Finish{Outcome: contracts.Succeeded, Result: fmt.Appendf(nil, `{"paid":%d}`, lookUps.Add(1))}
	})
	task, clerk := r.Ask(`refund {"amount":5}`), signedIn(r, "clerk")
	first := r.OpenRequest(task).ID
	clerk.post("/requests/"+first, "decision", "approve")
	require.Equal(t, first, r.OpenRequest(task).Replaces)

	page := clerk.get("/requests/" + first).html
	assert.Regexp(t, `(?s)>Approval lapsed<.*The approval of clerk has lapsed`, page)
	assert.NotContains(t, page, "Approved")
	assert.True(t, fetched(r, "clerk", first).Votes[0].Lapsed)
	assert.NotContains(t, signedIn(r, "audrey").get("/tasks/"+task).html, `class="vote approve"`)
}
