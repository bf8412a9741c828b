package slack_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestSettingsThatCouldNotWorkOrWouldBeUnsafeAreRefused(t *testing.T) {
	const app = "slack: {token: t, signing_secret: s, team_id: T1, "
	for content, want := range map[string]string{
		"slack: {token: t, signing_secret: ' ', team_id: T1}":          "slack.signing_secret: needs",
		"slack: {signing_secret: s, team_id: T1}":                      "slack.token: needs",
		"slack: {token: t, signing_secret: s, team_id: shop}":          "needs the workspace's id",
		app + "api_url: slack}":                                        "must be a URL",
		app + "channels: {c: {id: '#refunds'}}}":                       "needs the channel's id",
		app + "channels: {c: {all_tenants: true, tenants: {a: C1}}}}":  "c.id: needs the channel's id",
		app + "channels: {c: {tenants: {'': C1}}}}":                    "is empty",
		app + "users: {ada: {name: ada, roles: [approver]}}}":          "and not a name, which they can change",
		app + "users: {U1: {roles: [approver]}}}":                      "U1.name: must be a line of text",
		app + "users: {U1: {name: a, roles: [finance]}}}":              "needs approver",
		app + "users: {U1: {name: a, roles: [approver], tenant: ''}}}": "is empty",
		"policies: [{approval: {slack_channel: '#refunds'}}]":          "with no #",
		"strict: true\n" + anyApprover:                                 "the orchestrator's file has no slack",
	} {
		_, err := config.Load(programs.WriteFile(t, "callyard.yaml", content))
		assert.ErrorContains(t, err, want, content)
	}
}

func TestApplyWarnsOfAnUnknownChannelAndCountsSlacksVoters(t *testing.T) {
	o := open(t, "")
	applied, err := o.ApplyFile(o.Ctx, api.Apply{Content: "policies: [{approval: {slack_channel: refund, role: finance, quorum: 2}}]"})
	require.NoError(t, err)
	require.Len(t, applied.Warnings, 1)
	assert.Contains(t, applied.Warnings[0], `nothing is posted to "refund", since slack.channels has only ["refunds" "staff" "typo"]`)
	assert.Len(t, testreplica.All(o.Replica, o.Warnings(o.Ctx)), 1)
}

func TestWithoutSlackARequestOnlyWaitsInTheInbox(t *testing.T) {
	o := office{Replica: testreplica.Start(t, anyApprover, scripted.AsTold)}
	o.AddTool("refund", contracts.Write)
	request := o.refund(`{}`, api.Origin{})
	o.awaitProblem(request, "the orchestrator's file has no slack")
	_, page := o.Do("GET /requests/"+request.ID, "")
	assert.Contains(t, page, "Its message in Slack (refunds) is missing or out of date")
	// With no auth, other routes refuse the host of a tunnel with 403.
	response, _ := o.Do("POST /slack/actions", "", "Host", "tunnel.example")
	assert.Equal(t, http.StatusNotFound, response.StatusCode)
}
