package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestTheOverviewCountsWhatHasHappened(t *testing.T) {
	r := startControlled(t)
	approved, cancelled := refundOf(r, "app", "ann"), refundOf(r, "app", "ann")
	refundOf(r, "acme", "bob")
	_, err := r.Decide(r.Ctx, r.OpenRequest(approved).ID, api.Decision{Decision: api.Approve})
	require.NoError(t, err)
	r.Output(approved)
	r.Must(r.Cancel(r.Ctx, cancelled))
	r.Output(r.Ask("absent {}"))
	r.Output(r.Must(r.Submit(r.Ctx, api.NewTask{Agent: "other", NewMessage: api.NewMessage{Input: "Hi"}})).ID)
	billed := testreplica.All(r, r.Usage(r.Ctx, client.UsageFilter{Agent: "a"}))[0].Usage
	evaluation := testreplica.NewTask("refund {\"amount\":1}")
	evaluation.Evaluation = &api.Evaluation{}
	r.Await(r.Must(r.Submit(r.Ctx, evaluation)).ID, api.Waiting)
	r.Must(r.Erase(r.Ctx, approved))

	overview, err := r.Overview(r.Ctx, client.OverviewFilter{Period: "week", Agent: "a"})
	require.NoError(t, err)
	median := overview.All.Total.MedianSeconds
	assert.Positive(t, median)
	assert.Equal(t, api.Activity{
		Started: 4, Completed: 2, Cancelled: 1, Approvals: 3, Attempts: 1, InvalidCalls: 1, Decided: 1, MedianSeconds: median, P90Seconds: median, Usage: billed,
	}, overview.All.Total)
	assert.EqualValues(t, 1, overview.All.WaitingNow)
	assert.NotZero(t, overview.CountedSince)

	root := signedIn(r, "root")
	shown := root.get("/overview").html
	assert.Contains(t, shown, "Tasks started <b>5</b>")
	assert.Contains(t, shown, `href="/tasks?status=waiting">Waiting now <b>1</b>`)
	assert.Contains(t, shown, "What happened before is left out")
	assert.Contains(t, shown, ", Cancelled: 1</title>")
	assert.Contains(t, root.get("/overview?period=month&split=agent").html, ", other: 1</title>")
	assert.Contains(t, root.get("/overview?tenant=acme").html, "Tasks started <b>1</b>")
	assert.Contains(t, signedIn(r, "acme").get("/overview").html, "Tasks started <b>1</b>")
	assert.Equal(t, http.StatusUnprocessableEntity, root.get("/overview?period=year").StatusCode)
}
