package mcpapi_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

var (
	takesLinks = object{"elicitation": object{"form": object{}, "url": object{}}}
	opened     = object{"action": "accept"}
)

func TestAConnectionIsALinkToOpenAndTheSameCallGoesOn(t *testing.T) {
	for _, revision := range []string{earlier, newest} {
		t.Run(revision, func(t *testing.T) {
			r := testreplica.Start(t, `connection_keys: [0123456789abcdef0123456789abcdef]
connections: {calendar: {tools: [agenda], client_id: c, auth_url: SCRIPTED/authorize, token_url: SCRIPTED/token}}
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: dana, key: dana, roles: [staff]}], mcp: {users: [staff]}}`, scripted.AsTold)
			r.RegisterTool(contracts.Tool{Name: "agenda", Effect: contracts.Read, Connection: "calendar"})
			w := dial(r, revision, takesLinks).as("dana")
			_, declined := w.converse("agenda", no)
			assert.True(t, declined.IsError)

			handle := dial(r, revision, takesForms).as("dana").call("agenda")
			link := r.OpenRequest(handle.Meta.Task).Link
			assert.Contains(t, handle.Content[0].Text, `"url":"`+r.Server+"/connect/req_")

			answer := w.begin("tools/call", object{"name": "agenda"})
			got := answer.next()
			if request, asked := got.Result.asked(); revision == newest {
				got.Params = asked
				// The headers come with the first report of progress, when the reply has been taken.
				answer = w.begin("tools/call", object{"name": "agenda", "requestState": got.Result.RequestState,
					"inputResponses": object{request: opened}, "_meta": object{"progressToken": 1}})
			} else {
				w.reply(got.ID, opened)
			}
			assert.Equal(t, link, got.Params.URL)
			_, err := r.StoreTokens(r.Ctx, "dana", "calendar", api.Tokens{AccessToken: "token-of-dana"})
			require.NoError(t, err)
			var notified string
			for got = answer.next(); got.Method != ""; got = answer.next() {
				notified = got.Method
			}
			assert.Equal(t, map[string]string{earlier: "notifications/elicitation/complete", newest: "notifications/progress"}[revision], notified)
			assert.Equal(t, []string{handle.Meta.Task, "{}"}, []string{got.Result.Meta.Task, got.Result.Content[0].Text})
		})
	}
}

// asksInEachAttempt has the tool mail ask a question, and returns the answers that it gets.
func asksInEachAttempt(r *testreplica.Replica, question contracts.Question) <-chan contracts.Answer {
	answers := make(chan contracts.Answer, 1)
	question.Number = 1
	r.HandleWith("mail", func(a *testreplica.Attempt) []string {
		for r.Ctx.Err() == nil {
			if renewed, _ := a.Tasks.Renew(r.Ctx, a.Tool, contracts.Renew{Claim: a.Claim, Question: &question}); renewed.Answer != nil {
				answers <- *renewed.Answer
				break
			}
			time.Sleep(20 * time.Millisecond) // a worker polls too
		}
		return nil
	})
	return answers
}

func TestAToolsQuestionGoesToThePersonAndNeverToTheModel(t *testing.T) {
	inEachRevision(t, func(t *testing.T, w wire) {
		const form = `{"type":"object","properties":{"seat":{"type":"integer"}},"required":["seat"]}`
		answers := asksInEachAttempt(w.Replica, contracts.Question{Message: "Which seat?", Form: []byte(form)})
		asked, handle := w.converse("mail", closed)
		assert.Equal(t, "The tool mail asks: Which seat?", asked[0].Message)
		assert.JSONEq(t, form, string(asked[0].RequestedSchema))
		assert.NotContains(t, handle.Content[0].Text, "callyard_answer")
		byModel := object{"handle": handle.Meta.Task, "request": w.OpenRequest(handle.Meta.Task).ID, "answer": "1"}
		assert.True(t, w.do("tools/call", object{"name": "callyard_answer", "arguments": byModel}).IsError)

		unfit, first := object{"action": "accept", "content": object{"seat": "aisle"}}, w.begin("tools/call", object{"name": "mail"}).next()
		if w.revision == newest {
			assert.Contains(t, w.retry("mail", first.Result, unfit).Content[0].Text, "The call still waits")
		} else {
			assert.Contains(t, w.post(object{"id": first.ID, "result": unfit}).next().Error.Message, "The call still waits")
		}

		w.converse("mail", object{"action": "accept", "content": object{"seat": 9007199254740993}})
		assert.Equal(t, `{"seat":9007199254740993}`, string((<-answers).Content))
	})
}

func TestAToolsPageOrPlainQuestionTakesYesOrNo(t *testing.T) {
	w := dial(startWithPeople(t), newest, takesLinks)
	answers := asksInEachAttempt(w.Replica, contracts.Question{Message: "Sign it.", URL: "https://sign.example/1"})
	asked, _ := w.converse("mail", opened)
	assert.Equal(t, []any{"https://sign.example/1", contracts.AnswerAccept}, []any{asked[0].URL, (<-answers).Action})

	answers = asksInEachAttempt(w.Replica, contracts.Question{Message: "Send it?"})
	w.converse("mail", opened)
	w.converse("mail", yes)
	assert.Equal(t, contracts.AnswerAccept, (<-answers).Action)
	w.converse("mail", no)
	assert.Equal(t, contracts.AnswerDecline, (<-answers).Action)
}
