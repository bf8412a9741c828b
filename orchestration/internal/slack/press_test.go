package slack_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/slackstandin"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

var approve = api.Decision{Decision: api.Approve}

func TestAQuorumIsMetAcrossSlackAndTheAPIWithOneVoteEach(t *testing.T) {
	o := open(t, twoOfFinance)
	request, message := o.posted(`{"amount":20}`, api.Origin{})
	o.decide("ada", request, approve)
	o.slack.Await("Approvals: 1 of 2", "Approved by ada", "[Approve]")
	o.refused(message, "UADA", "Approve", "ada has voted already")
	o.press(message, "UBEN", "Approve")
	o.Await(request.Task, api.Completed)

	closed := o.slack.Await("Approved: refund", "Approvals: 2 of 2", "Approved by ben")
	assert.Equal(t, message.TS, closed.TS)
	assert.NotContains(t, closed.String(), "[Reject]")
	o.refused(message, "UBEN", "Reject", "the request is closed: it was approved")

	via := map[string]string{}
	for _, entry := range testreplica.All(o.Replica, o.Audit(o.Ctx, client.AuditFilter{Task: request.Task})) {
		if vote, is := entry.Event.Data.(*api.DecisionMade); is {
			via[vote.By] = vote.Via
		}
	}
	assert.Equal(t, map[string]string{"ada": "", "ben": "slack"}, via)
}

func TestWhoMayNotVoteIsToldWhy(t *testing.T) {
	o := open(t, twoOfFinance)
	request, message := o.posted(`{}`, api.Origin{User: "ada-at-issuer"})
	o.refused(message, "USTRANGER", "Approve", "add USTRANGER to slack.users")
	o.refused(message, "UMIA", "Reject", `needs the role "finance"`)
	o.refused(message, "UADA", "Approve", "someone other than who asked")
	assert.Empty(t, o.reread(request).Votes)

	o.press(message, "UBEN", "Reject")
	o.slack.Await("Rejected: refund", "Rejected by ben")
}

func TestAPersonWithSeveralNamesHasOneVote(t *testing.T) {
	identities := issuer.Start(t)
	o := open(t, "  oidc: {issuer: "+identities.URL+", audience: "+issuer.Audience+"}\n"+twoOfFinance)
	token := func(sub, oid string) string {
		return identities.Token(issuer.Claims{"sub": sub, "oid": oid, "tid": "t", "roles": []string{"approver", "finance"}})
	}
	// The issuer links these to the names that the file has.
	for _, known := range []string{token("ben", "1"), token("ada-at-issuer", "2")} {
		testreplica.All(o.Replica, o.As(known).Requests(o.Ctx, client.RequestFilter{}))
	}
	for user, name := range map[string]string{"UBEN": "ben", "UADA": "ada"} {
		elsewhere := token(name+"-in-the-api", map[string]string{"ben": "1", "ada": "2"}[name])
		first, message := o.posted(`{}`, api.Origin{})
		o.decide(elsewhere, first, approve)
		o.refused(message, user, "Approve", name+" has voted already")

		second, message := o.posted(`{}`, api.Origin{})
		o.press(message, user, "Approve")
		o.slack.Await(second.ID, "Approved by "+name)
		_, err := o.As(elsewhere).Decide(o.Ctx, second.ID, approve)
		assert.ErrorIs(t, err, contracts.Conflict, name)
	}
}

func TestOnlyAFreshPressSignedForTheWorkspaceCounts(t *testing.T) {
	o := open(t, anyApprover)
	request, message := o.posted(`{}`, api.Origin{})
	for name, c := range map[string]struct {
		change func(*slackstandin.Press)
		status int
	}{
		"another secret":    {func(p *slackstandin.Press) { p.Secret = "other" }, http.StatusUnauthorized},
		"old":               {func(p *slackstandin.Press) { p.At = p.At.Add(-6 * time.Minute) }, http.StatusUnauthorized},
		"from the future":   {func(p *slackstandin.Press) { p.At = p.At.Add(7 * time.Minute) }, http.StatusUnauthorized},
		"too large":         {func(p *slackstandin.Press) { p.Body += "&x=" + strings.Repeat("x", 256<<10) }, http.StatusRequestEntityTooLarge},
		"another workspace": {func(p *slackstandin.Press) { p.Body = strings.ReplaceAll(p.Body, slackstandin.Team, "TOTHER") }, http.StatusForbidden},
		"no payload":        {func(p *slackstandin.Press) { p.Body = "payload=%7B" }, http.StatusUnprocessableEntity},
		"Slack's own check": {func(p *slackstandin.Press) { p.Body = "ssl_check=1" }, http.StatusOK},
	} {
		press := o.slack.Press(message, "UADA", "Approve")
		c.change(&press)
		assert.Equal(t, c.status, press.Send(o.Server), name)
	}
	unsigned, _ := o.Do("POST /slack/actions", o.slack.Press(message, "UADA", "Approve").Body)
	assert.Equal(t, http.StatusUnauthorized, unsigned.StatusCode)
	assert.Empty(t, o.reread(request).Votes)
}

func TestAButtonDecidesOnlyTheRequestOfItsMessage(t *testing.T) {
	o := open(t, twoOfFinance)
	request, message := o.posted(`{"amount":20}`, api.Origin{})
	edited := o.decide("ada", request, api.Decision{Decision: api.Approve, Arguments: []byte(`{"amount":2000}`)})
	assert.NotContains(t, o.slack.Await(request.ID, "Edited: refund", "amount: 20\n").String(), "[Approve]")
	o.slack.Await(edited.ID, "amount: 2000", "Approvals: 1 of 2. This replaces an earlier request.", "[Approve]")

	o.refused(message, "UBEN", "Approve", "it was edited")
	press := o.slack.Press(message, "UBEN", "Approve")
	press.Body = strings.ReplaceAll(press.Body, request.ID, edited.ID)
	press.Send(o.Server)
	o.slack.Await("not a button of the request's own message")
	assert.Len(t, o.reread(edited).Votes, 1)
}

func TestARefusedPressDoesNotCountWhenItIsReplayed(t *testing.T) {
	o := open(t, twoOfFinance)
	request, message := o.posted(`{}`, api.Origin{})
	press := o.slack.Press(message, "UMIA", "Reject")
	press.Send(o.Server)
	o.slack.Await("Your vote was not counted")

	o.Edit(`UPDATE requests SET doc = json_set(doc, '$.escalation', json('{"role":"manager","reached":true}'))`)
	require.Equal(t, http.StatusOK, press.Send(o.Server))
	assert.Empty(t, o.reread(request).Votes)
	o.press(message, "UMIA", "Reject")
	o.slack.Await("Rejected by mia")
}

func TestAPressIsAcknowledgedBeforeItsRefusalIsSent(t *testing.T) {
	o := open(t, anyApprover)
	_, message := o.posted(`{}`, api.Origin{})
	acknowledged := make(chan struct{})
	o.slack.Intercept(func(_ string, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		<-acknowledged
		serve(w)
	})
	o.press(message, "USTRANGER", "Approve")
	close(acknowledged)
	o.slack.Await("Your vote was not counted")
}

func TestATenantsRequestsGoOnlyWhereTheFileSays(t *testing.T) {
	o := open(t, "policies: [{when: has(args.staff), approval: {slack_channel: staff}}, {approval: {slack_channel: refunds}}]")
	o.awaitProblem(o.refund(`{}`, api.Origin{Tenant: "globex"}), "the channel is not for this task's tenant")
	assert.Empty(t, o.slack.History())

	_, ofAcme := o.posted(`{}`, api.Origin{Tenant: "acme"})
	_, ofNone := o.posted(`{}`, api.Origin{})
	_, forStaff := o.posted(`{"staff":true}`, api.Origin{Tenant: "globex"})
	assert.Equal(t, []string{"CACME", "CREFUNDS", "CSTAFF"}, []string{ofAcme.Channel, ofNone.Channel, forStaff.Channel})

	o.refused(ofAcme, "UGLOBEX", "Approve", "not of your tenant")
	o.press(ofAcme, "UACME", "Approve")
	o.slack.Await("Approved: refund", "Tenant: acme", "Approved by al")
	o.press(forStaff, "UADA", "Approve")
	o.slack.Await("Approved: refund", "Tenant: globex", "Approved by ada")
}
