package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/internal/testbed/slackstandin"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const approvers = `
agents: {a: {tools: ['*']}}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: clerk, key: clerk, roles: [approver]}
`

func TestPagesSayWhatHasHappenedInSlack(t *testing.T) {
	slack := slackstandin.Start(t, "CREFUNDS")
	slack.SetMember("CREFUNDS", false)
	r := testreplica.Start(t, slack.Settings()+`
  channels: {refunds: {id: CREFUNDS}}
  users: {UADA: {name: ada, roles: [approver]}}
policies: [{approval: {slack_channel: refunds, quorum: 2}}]`+approvers, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	task, root := r.Ask("refund {}"), signedIn(r, "root")
	id := r.OpenRequest(task).ID
	withCard := []string{"/", "/requests/" + id, "/tasks/" + task}
	require.Eventually(t, func() bool { return fetched(r, "root", id).SlackProblem != "" }, time.Minute, 20*time.Millisecond)
	for _, path := range withCard {
		assert.Contains(t, root.get(path).html, "Slack answered not_in_channel; invite the bot", path)
	}

	slack.SetMember("CREFUNDS", true)
	require.Equal(t, http.StatusOK, slack.Press(slack.Await("[Approve]"), "UADA", "Approve").Send(r.Server))
	slack.Await("Approved by ada")
	for _, path := range withCard {
		assert.Contains(t, root.get(path).html, `<p class="vote approve">Approved by ada in Slack`, path)
	}
	assert.Contains(t, root.get("/tasks/"+task).html, `<span class="vote approve">Approved by ada in Slack`)
	assert.Contains(t, root.get("/audit").html, "approved refund in Slack")
	assert.Contains(t, root.post("/requests/"+id, "decision", "approve").html, "Approved by root <")
}

func TestATimelineShowsWhichApprovalsAStricterPolicyHasLeft(t *testing.T) {
	for approval, want := range map[string]string{
		"{role: finance}": `<span class="vote lapsed">The approval of clerk has lapsed`,
		"{quorum: 2}":     `<span class="vote approve">Approved by clerk`,
	} {
		t.Run(approval, func(t *testing.T) {
			r := testreplica.Start(t, approvers, scripted.AsTold)
			r.AddTool("refund", contracts.Write)
			task := r.Ask("refund {}")
			first := r.OpenRequest(task).ID
			response, answer := r.Do("POST /v1/definitions", `{"content":"policies: [{action: require_approval, approval: `+approval+`}]"}`)
			require.Equal(t, http.StatusOK, response.StatusCode, answer)
			signedIn(r, "clerk").post("/requests/"+first, "decision", "approve")
			require.Equal(t, first, r.OpenRequest(task).Replaces)
			assert.Contains(t, signedIn(r, "root").get("/tasks/"+task).html, want)
		})
	}
}
