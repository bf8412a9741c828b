package slack_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/internal/testbed/slackstandin"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAMessageFollowsTheTimersAndACancel(t *testing.T) {
	o := open(t, `
policies:
  - {when: has(args.soon), approval: {slack_channel: refunds, expires: 50ms}}
  - {approval: {slack_channel: refunds, role: finance, escalate: {after: 50ms, role: manager}}}
`)
	o.Must(o.Call(o.Ctx, api.NewCall{Tool: "refund", Arguments: []byte(`{"soon":true}`)}))
	assert.NotContains(t, o.slack.Await("Expired: refund").String(), "[Reject]")

	request := o.refund(`{}`, api.Origin{})
	o.slack.Await("Escalated: refund", "The role finance, or now manager", "[Approve]")
	o.Must(o.Cancel(o.Ctx, request.Task))
	assert.NotContains(t, o.slack.Await("Withdrawn: refund").String(), "[Reject]")
}

func TestErasureEmptiesOpenAndClosedMessages(t *testing.T) {
	o := open(t, anyApprover)
	closed, _ := o.posted(`{"street":"Elm Street"}`, api.Origin{User: "dana"})
	o.decide("ada", closed, approve)
	o.Await(closed.Task, api.Completed)
	o.slack.Await("Approved: refund")
	o.posted(`{"street":"Elm Street"}`, api.Origin{User: "dana"})

	_, err := o.EraseUser(o.Ctx, "dana")
	require.NoError(t, err)
	const erased = "Erased: refund\nThe task has been erased, and what this message showed has been removed.\n"
	o.eventually(func() bool {
		messages := o.slack.Messages()
		return messages[0].String() == erased && messages[1].String() == erased
	})
}

// hold keeps the next call of a method waiting, until release is called.
func (o office) hold(method string) (arrived <-chan struct{}, release func()) {
	var taken atomic.Bool
	waiting, released := make(chan struct{}), make(chan struct{})
	o.slack.Intercept(func(called string, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		if called == method && !taken.Swap(true) {
			close(waiting)
			<-released
		}
		serve(w)
	})
	release = sync.OnceFunc(func() { close(released) })
	o.T.Cleanup(release)
	return waiting, release
}

func TestARequestThatClosesWhileSlackIsSlowEndsUpClosed(t *testing.T) {
	for _, method := range []string{"chat.postMessage", "chat.update"} {
		t.Run(method, func(t *testing.T) {
			o := open(t, anyApprover)
			arrived, release := o.hold(method)
			request := o.refund(`{}`, api.Origin{})
			<-arrived
			o.decide("ada", request, approve)
			o.Await(request.Task, api.Completed)
			release()
			o.slack.Await("Approved: refund")
			o.Restart() // which waits for every sender
			require.Len(t, o.slack.Messages(), 1)
			assert.Contains(t, o.slack.Messages()[0].String(), "Approved: refund")
		})
	}
}

func TestAPostWhoseAnswerIsLostLeavesNoContentAndNoButton(t *testing.T) {
	o := open(t, anyApprover)
	o.slack.Intercept(func(_ string, _ http.ResponseWriter, serve func(http.ResponseWriter)) {
		o.slack.Intercept(nil)
		serve(httptest.NewRecorder())
		panic(http.ErrAbortHandler)
	})
	request, message := o.posted(`{"amount":20}`, api.Origin{})
	o.press(message, "UADA", "Approve")
	o.slack.Await("Approved: refund")
	require.Len(t, o.slack.Messages(), 2)
	assert.Equal(t, "Request for approval: refund\n<"+o.Server+"/requests/"+request.ID+"|Open in Callyard>\n", o.slack.Messages()[0].String())
}

func TestNothingIsSentBeforeRetryAfter(t *testing.T) {
	o := open(t, anyApprover)
	calls := make(chan time.Time, 10)
	var limited atomic.Bool
	o.slack.Intercept(func(_ string, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		if calls <- time.Now(); limited.Swap(true) {
			serve(w)
		} else {
			slackstandin.LimitRate(w, 1)
		}
	})
	o.posted(`{}`, api.Origin{})
	first, second := <-calls, <-calls
	assert.GreaterOrEqual(t, second.Sub(first), 990*time.Millisecond)
}

func TestARefusalIsShownWithTheRequestUntilItIsMended(t *testing.T) {
	o := open(t, `
policies:
  - {when: has(args.typo), approval: {slack_channel: typo}}
  - {when: has(args.unknown), approval: {slack_channel: unknown}}
  - {approval: {slack_channel: refunds}}
`)
	o.awaitProblem(o.refund(`{"unknown":1}`, api.Origin{}), `slack.channels has no "unknown"`)
	request := o.refund(`{"typo":1}`, api.Origin{})
	o.awaitProblem(request, "Slack answered channel_not_found; check the channel's id, and invite the bot to it")
	assert.Len(t, testreplica.All(o.Replica, o.Requests(o.Ctx, client.RequestFilter{})), 2)
	o.decide("ada", request, approve)
	o.Await(request.Task, api.Completed)

	o.slack.SetMember("CREFUNDS", false)
	request = o.refund(`{}`, api.Origin{})
	o.awaitProblem(request, "Slack answered not_in_channel; invite the bot to the channel")
	o.slack.SetMember("CREFUNDS", true)
	o.slack.Await(request.ID, "[Approve]")
	o.awaitProblem(request, "")
}

func TestOnlyARealTasksApprovalIsPosted(t *testing.T) {
	o := open(t, "policies: [{tools: [get_order], confirm: true, approval: {slack_channel: refunds}}, {approval: {slack_channel: refunds}}]")
	o.AddTool("get_order", contracts.Read)
	o.AddTool("get_customer", contracts.Read)
	evaluation := testreplica.NewTask("refund {}")
	evaluation.Evaluation = &api.Evaluation{}
	for _, task := range []api.Task{
		o.Must(o.Submit(o.Ctx, evaluation)),
		o.Must(o.Call(o.Ctx, api.NewCall{Tool: "get_customer", Origin: api.Origin{DryRun: true}})),
		o.Must(o.Call(o.Ctx, api.NewCall{Tool: "get_order"})),
	} {
		assert.Empty(t, o.OpenRequest(task.ID).SlackChannel)
	}
	o.Ask("refund {}")
	o.slack.Await("Agent: a", "[Approve]")
	assert.Len(t, o.slack.Messages(), 1)
}

func TestTwoReplicasOnPostgreSQLKeepOneMessage(t *testing.T) {
	t.Parallel()
	slack, database := slackstandin.Start(t, "CACME"), postgres.URL(postgres.Start(t).Address)
	file := "models: {default: {base_url: SCRIPTED, model: scripted}}\n" + slack.Settings() + people + "policies: [{approval: {slack_channel: refunds, quorum: 2}}]"
	one, other := office{testreplica.StartOn(t, database, file, scripted.AsTold), slack}, office{testreplica.StartOn(t, database, file, scripted.AsTold), slack}
	one.AddTool("refund", contracts.Write)

	arrived, release := one.hold("chat.postMessage")
	request := one.refund(`{}`, api.Origin{Tenant: "acme"})
	<-arrived
	other.decide("ada", request, approve)
	release()
	press := slack.Press(slack.Await("Approvals: 1 of 2"), "UACME", "Approve")
	assert.Equal(t, []int{http.StatusOK, http.StatusOK}, []int{press.Send(other.Server), press.Send(one.Server)})
	slack.Await("Approved: refund", "Approvals: 2 of 2")
	other.eventually(func() bool { return other.Must(other.Task(other.Ctx, request.Task)).Status == api.Completed })
	other.Must(other.Erase(other.Ctx, request.Task))
	slack.Await("Erased: refund")
	assert.Len(t, slack.Messages(), 1)
}
