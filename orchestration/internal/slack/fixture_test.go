package slack_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/internal/testbed/slackstandin"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const people = `
  channels:
    refunds: {id: CREFUNDS, tenants: {acme: CACME}}
    staff: {id: CSTAFF, all_tenants: true}
    typo: {id: CNOSUCH}
  users:
    UADA: {name: ada, roles: [approver, finance], other_names: [ada-at-issuer]}
    UBEN: {name: ben, roles: [approver, finance]}
    UMIA: {name: mia, roles: [approver, manager]}
    UACME: {name: al, roles: [approver], tenant: acme}
    UGLOBEX: {name: gil, roles: [approver], tenant: globex}
agents: {a: {tools: [refund]}}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: ada, key: ada, roles: [approver, finance]}
`

const (
	anyApprover  = "policies: [{tools: [refund], approval: {slack_channel: refunds}}]\n"
	twoOfFinance = "policies: [{tools: [refund], approval: {slack_channel: refunds, role: finance, quorum: 2, not_submitter: true}}]\n"
)

// office is a replica, and the stand-in for Slack that it posts to.
type office struct {
	*testreplica.Replica
	slack *slackstandin.Slack
}

// open takes the rest of the file, which may go on with the keys of auth.
func open(t *testing.T, rest string) office {
	t.Helper()
	slack := slackstandin.Start(t, "CREFUNDS", "CACME", "CSTAFF")
	o := office{testreplica.Start(t, slack.Settings()+people+rest, scripted.AsTold), slack}
	o.AddTool("refund", contracts.Write)
	return o
}

func (o office) refund(arguments string, origin api.Origin) api.Request {
	o.T.Helper()
	return o.OpenRequest(o.Must(o.Call(o.Ctx, api.NewCall{Tool: "refund", Arguments: []byte(arguments), Origin: origin})).ID)
}

// posted makes a refund, and waits for its message.
func (o office) posted(arguments string, origin api.Origin) (api.Request, slackstandin.Message) {
	o.T.Helper()
	request := o.refund(arguments, origin)
	return request, o.slack.Await(request.ID, "[Reject]")
}

func (o office) press(m slackstandin.Message, user, label string) {
	o.T.Helper()
	require.Equal(o.T, http.StatusOK, o.slack.Press(m, user, label).Send(o.Server))
}

// refused presses a button, and requires that this user alone is told why it did not count.
func (o office) refused(m slackstandin.Message, user, label, why string) {
	o.T.Helper()
	o.press(m, user, label)
	require.Equal(o.T, user, o.slack.Await("Your vote was not counted", why).User)
}

func (o office) decide(key string, request api.Request, decision api.Decision) api.Request {
	o.T.Helper()
	decided, err := o.As(key).Decide(o.Ctx, request.ID, decision)
	require.NoError(o.T, err)
	return decided
}

func (o office) reread(request api.Request) api.Request {
	o.T.Helper()
	request, err := o.Request(o.Ctx, request.ID)
	require.NoError(o.T, err)
	return request
}

// eventually is for what has no event to wait on.
func (o office) eventually(holds func() bool) {
	o.T.Helper()
	for !holds() {
		require.NoError(o.T, o.Ctx.Err())
		time.Sleep(5 * time.Millisecond)
	}
}

func (o office) awaitProblem(request api.Request, problem string) {
	o.T.Helper()
	o.eventually(func() bool { return o.reread(request).SlackProblem == problem })
}
