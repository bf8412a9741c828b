package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestASubmittersInboxHasWhatIsTheirsToAnswer(t *testing.T) {
	r := startShop(t)
	app := signedIn(r, "app")
	own := r.Must(r.As("app").Call(r.Ctx, api.NewCall{Tool: "close"})).ID
	confirmation := r.OpenRequest(own).ID
	assert.Contains(t, app.get("/").html, confirmation)
	assert.Contains(t, app.post("/requests/"+confirmation, "decision", "approve", "from", "inbox").html, "Nothing waits for you")
}

func TestARequestLeavesTheInboxOfWhoeverHasVoted(t *testing.T) {
	r := startShop(t)
	request := r.OpenRequest(r.Ask(largeRefund))
	cfo, controller := signedIn(r, "cfo"), signedIn(r, "controller")
	assert.Contains(t, cfo.get("/").html, "Needs 2 people with the role <b>finance</b>")

	voted := cfo.post("/requests/"+request.ID, "decision", "approve", "comment", "Looks right.", "from", "inbox").html
	assert.Contains(t, voted, "Recorded, and waiting for others")
	assert.Contains(t, voted, "Nothing waits for you")
	assert.Regexp(t, "Approved by cfo.*Looks right.", controller.get("/").html)

	controller.post("/requests/"+request.ID, "decision", "approve")
	assert.Contains(t, r.Output(request.Task), "DE02")
	assert.Equal(t, http.StatusConflict, cfo.post("/requests/"+request.ID, "decision", "reject").StatusCode)
}

func TestEachButtonMakesItsDecision(t *testing.T) {
	r := startShop(t)
	root := signedIn(r, "root")
	const refund, question, handoff = `refund {"amount":5}`, `ask_user {"question":"Which?"}`, `handoff {"summary":"Help.","reason":"Stuck."}`
	for _, c := range []struct {
		input  string
		fields []string
		output string
	}{
		{refund, []string{"decision", "approve", "arguments", `{"amount":9}`}, `^results: {"amount":5}$`},
		{refund, []string{"decision", "edit", "arguments", `{"amount":9}`}, `{"amount":9}`},
		{refund, []string{"decision", "reject", "comment", "Too late."}, "rejected.*Too late."},
		{question, []string{"decision", "answer", "answer", " Size 42\r\nwide "}, "^results: Size 42\nwide$"},
		{question, []string{"choice", "Blue", "answer", "half typed"}, "^results: Blue$"},
		{handoff, []string{"decision", "answer", "answer", "Go on."}, "^results: Go on.$"},
		{handoff, []string{"decision", "close", "answer", "We will call."}, "^We will call.$"},
	} {
		request := r.OpenRequest(r.Ask(c.input))
		answer := root.post("/requests/"+request.ID, append(c.fields, "from", "task")...)
		require.Equal(t, "/tasks/"+request.Task, answer.Request.URL.Path, answer.html)
		assert.Regexp(t, c.output, r.Output(request.Task))
	}
}

func TestTheInboxLooksPastAnyNumberOfOthersRequests(t *testing.T) {
	r := startShop(t)
	const others, own = 520, 51
	refund := func(amount string) string {
		return r.Must(r.Call(r.Ctx, api.NewCall{Tool: "refund", Arguments: []byte(`{"amount":` + amount + `}`)})).ID
	}
	voted := r.OpenRequest(refund("120"))
	_, err := r.As("cfo").Decide(r.Ctx, voted.ID, approve)
	require.NoError(t, err)
	for range others - 1 {
		refund("120")
	}
	assert.Contains(t, signedIn(r, "clerk").get("/").html, "Nothing waits for you")
	var small []string
	for range own {
		small = append(small, r.OpenRequest(refund("5")).ID)
	}

	// One lacks the role, and the other has submitted them.
	for _, key := range []string{"clerk", "root"} {
		v := signedIn(r, key)
		first := v.get("/").html
		assert.Equal(t, small[:50], cardsOn(first), key)
		assert.Contains(t, first, "520 more", key)
		assert.Contains(t, first, `href="/?cursor=`+small[49], key)
		assert.Equal(t, small[50:], cardsOn(v.get("/?cursor="+small[49]).html), key)
		assert.NotContains(t, v.get("/?cursor="+small[50]).html, "Nothing waits", "an empty later page says nothing of the first")
	}
	forCFO := cardsOn(signedIn(r, "cfo").get("/").html)
	assert.Len(t, forCFO, 50)
	assert.NotContains(t, forCFO, voted.ID)
}

func TestAnInboxThatEndsEarlyLeadsOnToTheRest(t *testing.T) {
	r := startShop(t)
	refund := func(amount string) string {
		return r.Must(r.Call(r.Ctx, api.NewCall{Tool: "refund", Arguments: []byte(`{"amount":` + amount + `}`)})).ID
	}
	for range 2100 {
		refund("120")
	}
	own := r.OpenRequest(refund("5")).ID

	clerk := signedIn(r, "clerk").get("/").html
	assert.Equal(t, []string{own}, cardsOn(clerk), "those of another role are not looked at")
	assert.Contains(t, clerk, "Over 1000 more")

	submitter := signedIn(r, "root")
	first := submitter.get("/").html
	assert.Contains(t, first, "None of these waits for you")
	assert.Equal(t, []string{own}, cardsOn(submitter.get(regexp.MustCompile(`/\?cursor=\w+`).FindString(first)).html))
}

var cardID = regexp.MustCompile(`class="panel card" id="(\w+)"`)

func cardsOn(page string) (ids []string) {
	for _, match := range cardID.FindAllStringSubmatch(page, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func TestARequestSaysWhatItsReaderCouldNotDecide(t *testing.T) {
	r := startShop(t)
	id := r.OpenRequest(r.Ask(largeRefund)).ID
	_, err := r.As("cfo").Decide(r.Ctx, id, approve)
	require.NoError(t, err)
	const lacksRole = `this request needs the role "finance", which clerk lacks`
	for key, want := range map[string]map[api.Choice]string{
		"controller": nil,
		"cfo":        {api.Approve: "cfo has voted already, and the request needs 2 different people"},
		"clerk":      {api.Approve: lacksRole, api.Reject: lacksRole},
	} {
		request, err := r.As(key).Request(r.Ctx, id)
		require.NoError(t, err)
		assert.Equal(t, want, request.Refused, key)
	}
}

func TestACardOffersOnlyTheEditsThatARuleAllows(t *testing.T) {
	for rule, want := range map[string]string{
		"sensitive: [iban]":        "The edit is validated",
		"editable: [amount, iban]": "Only <b>amount, iban</b> may be changed. The edit is validated",
		"editable: []":             "",
	} {
		t.Run(rule, func(t *testing.T) {
			r := testreplica.Start(t, strings.Replace(shop, "sensitive: [iban]", rule, 1), scripted.AsTold)
			r.AddTool("refund", contracts.Write)
			card := signedIn(r, "cfo").get("/requests/" + r.OpenRequest(r.Ask(largeRefund)).ID).html
			assert.Contains(t, card, `value="approve"`)
			assert.Equal(t, want != "", strings.Contains(card, "Edit arguments"))
			assert.Contains(t, card, `<p class="muted">`+want)
		})
	}
}

func TestACardShowsWhatItsCallWasJudgedWith(t *testing.T) {
	rules := `totals: {refunded: {tools: [refund], sum: args.amount}}
policies:
  - {tools: [refund], facts: {order: {call: look, args: {note: <i>paid</i>}}}, undo: {call: look}}
`
	r := testreplica.Start(t, strings.Replace(shop, "policies:\n", rules, 1), scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("look", contracts.Read)
	task := r.Ask(largeRefund)
	card := signedIn(r, "cfo").get("/requests/" + r.OpenRequest(task).ID).source
	assert.Regexp(t, `(?s)Looked up: order.*&lt;i&gt;paid.*<dt>refunded</dt><dd class="literal">120<.*policies\[2\]`, card)

	r.Must(r.Cancel(r.Ctx, task))
	undo := r.Must(r.Undo(r.Ctx, task, api.NewUndo{})).ID
	assert.Contains(t, signedIn(r, "audrey").get("/tasks/"+undo).html, "Undo of task …"+task[len(task)-6:])
}
