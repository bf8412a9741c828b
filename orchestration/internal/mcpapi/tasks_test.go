package mcpapi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// start makes a call that becomes a task at once, and returns the parameters that name it.
func (w wire) start(tool string) (id string, named object) {
	w.T.Helper()
	w.route += "?wait=0s"
	created := w.do("tools/call", object{"name": tool, "task": object{}})
	if w.revision == newest {
		require.Equal(w.T, "task", created.ResultType)
	} else {
		created = *created.Task
	}
	require.Equal(w.T, "working", created.Status)
	return created.TaskID, object{"taskId": created.TaskID}
}

func (w wire) decide(task string, choice api.Choice) {
	_, err := w.Decide(w.Ctx, w.OpenRequest(task).ID, api.Decision{Decision: choice})
	require.NoError(w.T, err)
}

func inBothForms(t *testing.T, test func(*testing.T, wire)) {
	for _, revision := range []string{earlier, newest} {
		t.Run(revision, func(t *testing.T) { test(t, dial(startWithPeople(t), revision, takesTasks)) })
	}
}

func TestATaskIsJoinedUntilItsResultHasBeenRead(t *testing.T) {
	inBothForms(t, func(t *testing.T, w wire) {
		id, named := w.start("refund")
		waiting := w.do("tasks/get", named)
		assert.Equal(t, "working", waiting.Status, "an approval is no input of this client's")
		assert.Contains(t, waiting.StatusMessage, w.Server+"/requests/"+w.OpenRequest(id).ID)
		again, _ := w.start("refund")
		assert.Equal(t, id, again)

		w.decide(id, api.Approve)
		w.Await(id, api.Completed)
		ended := w.do("tasks/get", named)
		assert.Equal(t, "completed", ended.Status)
		if w.revision == earlier {
			again, _ = w.start("refund")
			assert.Equal(t, id, again)
			ended.Result = new(w.do("tasks/result", named))
		}
		assert.Equal(t, "{}", ended.Result.Content[0].Text)
		again, _ = w.start("refund")
		assert.NotEqual(t, id, again)
	})
}

func TestARejectedTaskSaysWhy(t *testing.T) {
	inBothForms(t, func(t *testing.T, w wire) {
		id, named := w.start("refund")
		w.decide(id, api.Reject)
		w.Await(id, api.Failed)
		ended := w.do("tasks/get", named)
		assert.Equal(t, map[string]string{earlier: "failed", newest: "completed"}[w.revision], ended.Status)
		assert.Contains(t, ended.StatusMessage, "rejected")
		again, _ := w.start("refund")
		assert.NotEqual(t, id, again)
		if w.revision == earlier {
			ended.Result = new(w.do("tasks/result", named))
		}
		assert.True(t, ended.Result.IsError)
	})
}

func TestAnUnknownOutcomeIsNoFailureAndIsNotRepeatedAfterACancel(t *testing.T) {
	inBothForms(t, func(t *testing.T, w wire) {
		w.AnswerWith("refund", func(int) contracts.Outcome { return contracts.Unknown })
		id, named := w.start("refund")
		w.decide(id, api.Approve)
		require.Equal(t, api.KindOutcome, w.OpenRequest(id).Kind)
		assert.Equal(t, "working", w.do("tasks/get", named).Status)

		w.do("tasks/cancel", named)
		ended := w.do("tasks/get", named)
		assert.Equal(t, "cancelled", ended.Status)
		assert.Contains(t, ended.StatusMessage, "may have taken effect")
		assert.Equal(t, id, w.call("refund").Meta.Task)
	})
}

func TestOnlyItsCallerReachesATask(t *testing.T) {
	inBothForms(t, func(t *testing.T, w wire) {
		id, named := w.start("refund")
		conversation := w.Ask("hi")
		for _, method := range []string{"tasks/get", "tasks/cancel", map[string]string{earlier: "tasks/result", newest: "tasks/update"}[w.revision]} {
			for _, refused := range []stream{w.as("other").begin(method, named), w.begin(method, object{"taskId": conversation}), w.begin(method, object{})} {
				cause := refused.next().Error
				assert.Equal(t, -32602, cause.Code)
				assert.Contains(t, cause.Message, "has no call with the handle")
			}
		}
		w.Await(id, api.Waiting)
		w.do("tasks/cancel", named)
		w.Await(id, api.Cancelled)
		if w.revision == earlier {
			assert.Contains(t, w.begin("tasks/cancel", named).next().Error.Message, "has ended")
			assert.Empty(t, w.as("other").do("tasks/list", object{}).Tasks)
			listed := w.do("tasks/list", object{}).Tasks
			require.Len(t, listed, 1)
			assert.Equal(t, []string{id, "cancelled"}, []string{listed[0].TaskID, listed[0].Status})
			assert.Equal(t, -32602, w.begin("tasks/list", object{"cursor": "\x00"}).next().Error.Code)
		}
	})
}

func TestEachRevisionHasOnlyItsOwnMethods(t *testing.T) {
	r := startWithPeople(t)
	assert.Equal(t, -32021, dial(r, newest, takesForms).begin("tasks/get", object{}).next().Error.Code)
	assert.Equal(t, -32601, dial(r, newest, takesTasks).begin("tasks/list", object{}).next().Error.Code)
	assert.Equal(t, -32601, dial(r, earlier, takesTasks).begin("tasks/update", object{}).next().Error.Code)
	assert.Equal(t, "{}", dial(r, "2025-06-18", object{}).do("tools/call", object{"name": "mail", "task": object{}}).Content[0].Text)
	assert.Equal(t, "{}", dial(r, newest, takesTasks).call("mail").Content[0].Text, "a quick call needs no task")
	refused := dial(r, earlier, object{}).begin("tools/call", object{"name": "mail", "arguments": []int{1}, "task": object{}}).next()
	assert.Contains(t, refused.Error.Message, "must be a JSON object")
}

func TestAnExtensionTaskAsksEachQuestionUntilItHasAReply(t *testing.T) {
	w := dial(startWithPeople(t), newest, takesTasks)
	id := w.call("order").Meta.Task
	named := object{"taskId": id}
	reply := func(question string, with object) {
		w.Await(id, api.Waiting)
		task := w.do("tasks/get", named)
		request, asked := task.asked()
		require.Equal(t, []string{"input_required", question}, []string{task.Status, asked.Message})
		w.do("tasks/update", object{"taskId": id, "inputResponses": object{request: with, "unknown": yes}})
	}
	reply("Which colour?", answering("red"))
	reply("Which size?", closed)
	left := w.do("tasks/get", named)
	assert.Equal(t, "working", left.Status)
	assert.Contains(t, left.StatusMessage, w.OpenRequest(id).ID)
	_, ordered := w.converse("order", answering("42"))
	assert.Equal(t, "red 42", ordered.Content[0].Text)
}

func TestACoreTaskAsksOnceInASession(t *testing.T) {
	w := dial(startWithPeople(t), earlier, takesForms)
	id, named := w.start("pay")
	w.Await(id, api.Waiting)
	poll := w.begin("tasks/get", named)
	dialog := poll.next()
	assert.Equal(t, object{"io.modelcontextprotocol/related-task": named}, dialog.Params.Meta)
	assert.Equal(t, "input_required", poll.next().Result.Status)
	assert.Equal(t, "input_required", w.do("tasks/get", named).Status)
	w.reply(dialog.ID, closed)
	assert.Equal(t, "working", w.do("tasks/get", named).Status)

	w = dial(w.Replica, earlier, takesForms)
	waiting := w.begin("tasks/result", named)
	w.reply(waiting.next().ID, yes)
	assert.Equal(t, "{}", waiting.next().Result.Content[0].Text)
}
