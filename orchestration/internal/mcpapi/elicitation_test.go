package mcpapi_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// converse makes a call in either revision, and returns what it has asked and its result.
func (w wire) converse(tool string, replies ...object) (asked []elicitation, last result) {
	w.T.Helper()
	answer := w.begin("tools/call", object{"name": tool})
	got := answer.next()
	for _, reply := range replies {
		if w.revision == newest {
			_, question := got.Result.asked()
			require.Equal(w.T, "input_required", got.Result.ResultType)
			asked, got.Result = append(asked, question), w.retry(tool, got.Result, reply)
			continue
		}
		require.Equal(w.T, "elicitation/create", got.Method)
		require.Equal(w.T, http.StatusAccepted, w.reply(got.ID, reply))
		asked, got = append(asked, got.Params), answer.next()
	}
	if got.Method == "notifications/elicitation/complete" {
		got = answer.next()
	}
	require.NotEmpty(w.T, got.Result.Content)
	return asked, got.Result
}

func inEachRevision(t *testing.T, test func(*testing.T, wire)) {
	for _, revision := range []string{"2025-06-18", earlier, newest} {
		t.Run(revision, func(t *testing.T) { test(t, dial(startWithPeople(t), revision, takesForms)) })
	}
}

func (w wire) requestsOf(task string, status api.RequestStatus) []api.Request {
	return testreplica.All(w.Replica, w.Requests(w.Ctx, client.RequestFilter{Task: task, Status: status}))
}

func TestTheUsersReplyIsTheirVote(t *testing.T) {
	inEachRevision(t, func(t *testing.T, w wire) {
		asked, paid := w.converse("pay", yes)
		assert.Equal(t, []string{"Please confirm: pay()", "{}"}, []string{asked[0].Message, paid.Content[0].Text})
		assert.Equal(t, "root", w.requestsOf(paid.Meta.Task, api.Approved)[0].Votes[0].By)
		for _, refusal := range []object{no, {"action": "accept", "content": object{"confirm": false}}} {
			_, refused := w.converse("pay", refusal)
			assert.Contains(t, refused.Content[0].Text, `"code":"rejected"`)
		}

		asked, ordered := w.converse("order", answering("green"), answering("42"))
		assert.Equal(t, []string{"Which colour?", "Which size?", "green 42"}, []string{asked[0].Message, asked[1].Message, ordered.Content[0].Text})
		assert.Contains(t, string(asked[0].RequestedSchema), "red, blue")
	})
}

func TestAReplyThatDecidesNothingLeavesTheHandle(t *testing.T) {
	inEachRevision(t, func(t *testing.T, w wire) {
		_, first := w.converse("pay", closed)
		require.NotEmpty(t, first.StructuredContent.Handle)
		for _, unsure := range []object{{"action": "accept", "content": object{}}, {"action": "accept", "content": object{"confirm": "yes"}}} {
			_, again := w.converse("pay", unsure)
			assert.Equal(t, first.StructuredContent, again.StructuredContent)
		}
		_, paid := w.converse("pay", yes)
		assert.Equal(t, []string{first.Meta.Task, "{}"}, []string{paid.Meta.Task, paid.Content[0].Text})

		_, unanswered := w.converse("order", no)
		assert.Contains(t, unanswered.Content[0].Text, "callyard_answer")
	})
}

func TestAnApprovalIsNeitherAskedNorTakenEvenFromAnAdmin(t *testing.T) {
	inEachRevision(t, func(t *testing.T, w wire) {
		_, confirmed := w.converse("both", yes)
		approval := w.OpenRequest(confirmed.StructuredContent.Handle)
		require.Equal(t, api.KindApproval, approval.Kind)
		w.reply(approval.Task+"."+approval.ID+".x", yes)
		w.revision, w.capabilities = newest, takesTasks
		w.do("tasks/update", object{"taskId": approval.Task, "inputResponses": object{approval.ID: yes}})
		assert.Equal(t, approval, w.OpenRequest(approval.Task))
	})
}

func TestAClientThatTakesNoFormsGetsTheHandle(t *testing.T) {
	r := startWithPeople(t)
	assert.Empty(t, dial(r, earlier, object{}).session)
	for _, revision := range []string{earlier, newest} {
		optedOut := dial(r, revision, takesTasks)
		optedOut.route += "?without=elicitation,tasks"
		for _, w := range []wire{dial(r, revision, object{}), dial(r, revision, object{"elicitation": object{"url": object{}}}), optedOut} {
			assert.NotEmpty(t, w.call("pay").StructuredContent.Handle)
		}
	}
	response, body := r.Do("POST /mcp?without=task", listing)
	assert.Equal(t, http.StatusUnprocessableEntity, response.StatusCode)
	assert.Contains(t, body, "without takes")
}

func TestAReplyCountsOnAnotherReplicaAndAfterTheWait(t *testing.T) {
	w := dial(startWithPeople(t), earlier, takesForms)
	task := dial(w.Replica, earlier, object{}).call("pay").Meta.Task
	w.route += "?wait=2s"
	answer := w.begin("tools/call", object{"name": "pay"})
	dialog := answer.next().ID
	assert.Equal(t, task, answer.next().Result.StructuredContent.Handle)

	w.Replica = w.Restart()
	w.as("other").reply(dialog, no)
	w.reply(dialog, yes)
	assert.Equal(t, http.StatusAccepted, w.reply(dialog, no), "a second reply is ignored")
	w.Await(task, api.Completed)
}

func TestAClientsErrorEndsTheDialog(t *testing.T) {
	w := dial(startWithPeople(t), earlier, takesForms)
	w.route += "?wait=10m"
	answer := w.begin("tools/call", object{"name": "pay"})
	w.post(object{"id": answer.next().ID, "error": object{"code": -32601, "message": "not supported"}})
	assert.NotEmpty(t, answer.next().Result.StructuredContent.Handle)
}

func TestAStateServesOnlyItsCallerAndCallAndStartsNothing(t *testing.T) {
	w := dial(startWithPeople(t), newest, takesForms)
	asked := w.call("pay")
	assert.Contains(t, w.as("other").retry("pay", asked, yes).Content[0].Text, "has no call with the handle")
	assert.Contains(t, w.retry("mail", asked, yes).Content[0].Text, "requestState is not")
	garbled := asked
	garbled.RequestState = "x"
	assert.Contains(t, w.retry("pay", garbled, yes).Content[0].Text, "requestState is not")
	w.Await(asked.Meta.Task, api.Waiting)

	w.Replica = w.Restart()
	for range 3 {
		assert.Equal(t, "{}", w.retry("pay", asked, yes).Content[0].Text)
	}
	assert.Equal(t, asked.Meta.Task, onlyTask(w.Replica))
}

func TestRoundsEndBeforeAClientWouldGiveUp(t *testing.T) {
	w := dial(startWithPeople(t), newest, takesForms)
	var steps string
	var replies []object
	for i := range 9 {
		steps, replies = steps+fmt.Sprintf("{id: q%d, ask: {question: q}},", i), append(replies, answering("a"))
	}
	_, err := w.Apply(w.Ctx, api.Apply{Content: "playbooks: [{name: survey, description: d, steps: [" + steps + "]}]"})
	require.NoError(t, err)
	_, interrupted := w.converse("survey", replies[:8]...)
	_, finished := w.converse("survey", replies[8])
	w.Await(interrupted.StructuredContent.Handle, api.Completed)
	assert.Empty(t, finished.StructuredContent.Handle)
}
