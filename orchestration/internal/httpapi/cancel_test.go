package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func cancelled(r *testreplica.Replica, key string, which api.CancelTasks) (ids []string) {
	r.T.Helper()
	for _, task := range testreplica.All(r, r.As(key).CancelTasks(r.Ctx, which)) {
		ids = append(ids, task.ID)
	}
	return ids
}

func waitingRefund(r *testreplica.Replica, key string) string {
	r.T.Helper()
	return r.Must(r.As(key).Call(r.Ctx, api.NewCall{Tool: "refund", Arguments: []byte("{}")})).ID
}

func TestACancelOfManyStopsWhatItsDryRunLists(t *testing.T) {
	r := testreplica.Start(t, `
agents: {a: {tools: [refund, mail, set_reminder]}}
policies: [{tools: [mail], action: require_approval, approval: {background: true}}]`, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("mail", contracts.Write)
	ask := func(user, input string, status api.Status) string {
		task := testreplica.NewTask(input)
		task.User = user
		return r.Await(r.Must(r.Submit(r.Ctx, task)).ID, status).ID
	}
	done := ask("ann", "hello", api.Completed)
	reminder := ask("ann", `set_reminder {"text":"x","in":"48h"}`, api.Completed)
	background := ask("bob", "mail {}", api.Completed)
	waiting := ask("bob", "refund {}", api.Waiting)
	direct := waitingRefund(r, "root")

	for which, want := range map[api.CancelTasks][]string{
		{Agent: "a"}:                  {waiting, background, reminder},
		{User: "ann"}:                 {reminder},
		{Tool: "refund"}:              {direct, waiting},
		{Tool: "refund", User: "bob"}: {waiting},
		{Tool: "mail", User: "ann"}:   nil,
		{User: "\x00"}:                nil,
	} {
		which.DryRun = true
		assert.Equal(t, want, cancelled(r, "root", which), "%+v", which)
	}
	r.Await(waiting, api.Waiting)

	assert.Equal(t, []string{waiting, background, reminder}, cancelled(r, "root", api.CancelTasks{Agent: "a"}))
	for id, status := range map[string]api.Status{
		waiting: api.Cancelled, background: api.Cancelled, reminder: api.Cancelled, done: api.Completed, direct: api.Waiting,
	} {
		r.Await(id, status)
	}
	assert.Empty(t, cancelled(r, "root", api.CancelTasks{Agent: "a"}))
}

func TestACancelOfManyKeepsToTheCallersReach(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	own, others := waitingRefund(r, "submitter"), waitingRefund(r, "rival")
	evaluation := testreplica.NewTask("refund {}")
	evaluation.Evaluation = &api.Evaluation{}
	evaluated := r.Await(r.Must(r.As("evaluator").Submit(r.Ctx, evaluation)).ID, api.Waiting).ID

	refunds := api.CancelTasks{Tool: "refund"}
	assert.Equal(t, []string{own}, cancelled(r, "submitter", refunds))
	assert.Equal(t, []string{evaluated}, cancelled(r, "evaluator", refunds))
	assert.Equal(t, []string{others}, cancelled(r, "oncall", refunds))
	audited := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Person: "oncall"}))
	require.Len(t, audited, 1)
	assert.Equal(t, &api.TaskCancelled{By: "oncall"}, audited[0].Event.Data)
}

func TestACancelOfManyLeavesTasksThatCameAfterItBegan(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	const overOnePage = 300
	for range overOnePage {
		waitingRefund(r, "root")
	}
	count, later := 0, ""
	for _, err := range r.CancelTasks(r.Ctx, api.CancelTasks{Tool: "refund"}) {
		require.NoError(t, err)
		if count++; count == 1 {
			later = waitingRefund(r, "root")
		}
	}
	assert.Equal(t, overOnePage, count)
	r.Await(later, api.Waiting)
}

func TestACancelOfManyNeedsAFilter(t *testing.T) {
	r := testreplica.Start(t, oneAgent, scripted.AsTold)
	for _, body := range []string{`{}`, `{"dry_run": true}`, `{"agent": null}`, `{"agent": "a", "user": ""}`} {
		response, _ := r.Do("POST /v1/cancellations", body)
		assert.Equal(t, http.StatusUnprocessableEntity, response.StatusCode, body)
	}
}
