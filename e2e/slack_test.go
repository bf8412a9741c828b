package e2e

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/internal/testbed/slackstandin"
)

func TestARequestIsApprovedInSlackAfterACrashBetweenPostAndSave(t *testing.T) {
	w, slack := newWorld(t, "", scripted.AsTold), slackstandin.Start(t, "CREFUNDS")
	w.configure(slack.Settings() + `
  channels: {refunds: {id: CREFUNDS}}
  users: {UADA: {name: ada, roles: [approver]}}
policies: [{approval: {slack_channel: refunds}}]
`)
	crashed := make(chan struct{})
	crash := sync.OnceFunc(func() { close(crashed) })
	t.Cleanup(crash)
	slack.Intercept(func(_ string, answer http.ResponseWriter, serve func(http.ResponseWriter)) {
		serve(answer)
		<-crashed // the answer stays in its buffer
	})
	w.boot()
	w.worker("refund")
	task := w.call("refund", "{}")
	request := w.request(task)
	slack.Await(request.ID)
	w.parked(task)
	w.Kill()
	crash()
	w.boot()

	assert.Equal(t, http.StatusOK, slack.Press(slack.Await("[Approve]"), "UADA", "Approve").Send(w.Server))
	w.output(task)
	slack.Await("Approved: refund", "Approved by ada")
	assert.NotContains(t, slack.Messages()[0].String(), "[Approve]")
	assert.Contains(t, w.cli("show", task), "ada (via slack) decided: approve")
	assert.Regexp(t, `slack +refunds\n`, w.cli("requests", request.ID))
}
