package console_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestUndoShowsItsPlanBeforeItActs(t *testing.T) {
	r := testreplica.Start(t, `agents: {a: {tools: ['*']}}
policies:
  - {tools: [refund], undo: {call: take_back, args: {amount: "{{ args.amount }}"}}}
  - {tools: [take_back], action: require_approval}
  - {action: allow}
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: audrey, key: audrey, roles: [auditor]}]}`, scripted.AsTold)
	for tool, effect := range map[string]contracts.Effect{"refund": contracts.Write, "take_back": contracts.Write, "mail": contracts.Write, "find": contracts.Read} {
		r.AddTool(tool, effect)
	}
	task, onlyRead := r.Ask(`refund {"amount":77}`+"\nmail {}"), r.Ask("find {}")
	r.Output(task)
	r.Output(onlyRead)
	root, audrey, at := signedIn(r, "root"), signedIn(r, "audrey"), "/tasks/"+task
	assert.Contains(t, root.get(at).html, "Undo…")
	assert.NotContains(t, root.get("/tasks/"+onlyRead).html+audrey.get(at).html, "Undo…")
	assert.Equal(t, http.StatusForbidden, audrey.post(at+"/undo").StatusCode)
	makePlan := func() string {
		id := path.Base(root.post(at + "/undo").Request.URL.Path)
		r.Output(id)
		return id
	}

	stale := makePlan()
	assert.Regexp(t, `(?s)<code>mail</code>.*would remain.*would be undone by <code>take_back</code>, once that is approved.*>77<.*Undo 1 call<`, root.get("/tasks/"+stale).html)
	assert.NotContains(t, audrey.get("/tasks/"+stale).html, "Undo 1 call")
	assert.Regexp(t, `(?s)>Undo of task …\w{6}</a>.*<li class="succeeded"><code>undo<`, root.get("/tasks").html, "a plan has changed nothing")
	assert.Equal(t, http.StatusUnprocessableEntity, root.post("/tasks/"+onlyRead+"/undo", "plan", stale).StatusCode)

	root.post(at+"/messages", "input", "Thanks")
	r.Output(task)
	assert.Contains(t, root.get("/tasks/"+stale).html, "Make a new plan")
	assert.Equal(t, http.StatusConflict, root.post(at+"/undo", "plan", stale).StatusCode)
	assert.Empty(t, testreplica.All(r, r.Requests(r.Ctx, client.RequestFilter{})), "nothing has begun")

	undo := path.Base(root.post(at+"/undo", "plan", makePlan()).Request.URL.Path)
	root.post("/requests/"+r.OpenRequest(undo).ID, "decision", "approve")
	assert.False(t, r.Await(undo, api.Completed).DryRun)
	assert.Regexp(t, `(?s)Not everything was undone.*remains.*was undone by <code>take_back</code>`, root.get("/tasks/"+undo).html)
	assert.Contains(t, root.get(at).html, `<a href="/tasks/`+undo+`">Open the undo`)
}
