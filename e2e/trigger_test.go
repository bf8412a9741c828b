package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// ticksOfOften returns the ticks of the trigger "often" that have started a task, the earliest first.
func (w *world) ticksOfOften() (ticks []time.Time) {
	for _, task := range all(w, w.Tasks(w.ctx, client.TaskFilter{})) {
		for _, fired := range events[*api.TriggerFired](w, task.ID) {
			if fired.Trigger == "often" {
				ticks = append(ticks, fired.Due)
			}
		}
	}
	slices.SortFunc(ticks, time.Time.Compare)
	return ticks
}

func (w *world) trigger(name string) api.Trigger {
	triggers := all(w, w.Triggers(w.ctx))
	return triggers[slices.IndexFunc(triggers, func(t api.Trigger) bool { return t.Name == name })]
}

func (w *world) hasSchedule(trigger string) bool {
	_, err := w.temporal().ScheduleClient().GetHandle(w.ctx, "callyard-trigger-"+trigger).Describe(w.ctx)
	return err == nil
}

func TestEachTickStartsOneTaskAcrossReplicas(t *testing.T) {
	c := newCluster(newWorld(t, allowAll+withKey+"triggers: {often: {every: 1s, missed: all, overlap: allow, rate_limit: {runs: 1, per: 1s}, agent: a, input: 'It is {{ time }}'}}", scripted.AsTold), 1)
	first := c.replica("orchestrator", "http://"+programs.FreeAddress(t))
	second := c.replica("orchestrator", c.API)
	c.eventually(func() bool { return len(c.ticksOfOften()) >= 3 })
	first.Kill()
	second.Kill()
	outage := time.Now()
	second.Restart()
	first.Restart()
	c.eventually(func() bool { return slices.ContainsFunc(c.ticksOfOften(), outage.Add(2*time.Second).Before) })

	ticks := c.ticksOfOften()
	for i, tick := range ticks {
		require.Equal(t, ticks[0].Add(time.Duration(i)*time.Second), tick, "a tick is missing or has come twice: %v", ticks)
	}
	assert.Equal(t, "trigger:often", c.must(c.Task(c.ctx, c.trigger("often").LastRun.Task)).Submitter)
}

func TestASchedule(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	arrived, release := w.hold("sync")
	w.worker("sync")
	w.apply(`triggers:
  often: {every: 1s, call: sync, args: {at: "{{ time }}"}}
  nightly: {cron: "30 2 * * *", time_zone: Europe/Berlin, agent: a, input: Hello}`)

	receive(w, arrived)
	// If the first tick comes late, the next is skipped for another reason.
	w.eventually(func() bool {
		return slices.ContainsFunc(w.trigger("often").Errors, func(e api.TriggerError) bool { return e.Code == contracts.StillRunning })
	})
	assert.Len(t, w.ticksOfOften(), 1, "a tick is skipped while the last task runs")
	assert.Regexp(t, `(?s)often +every 1s +calls sync .* running\n.*Errors of often:\n.* was skipped, because task_\w+ is still running`, w.cli("triggers"))
	release()
	receive(w, arrived)

	described, err := w.temporal().ScheduleClient().GetHandle(w.ctx, "callyard-trigger-nightly").Describe(w.ctx)
	require.NoError(t, err)
	assert.Equal(t, w.trigger("nightly").NextRun, described.Info.NextActionTimes[0].UTC())
	assert.Regexp(t, `^started task_\w+\n$`, w.cli("triggers", "fire", "nightly"))
	assert.Equal(t, "results: ", w.output(w.trigger("nightly").LastRun.Task))

	w.cli("remove", "trigger", "nightly")
	w.eventually(func() bool { return !w.hasSchedule("nightly") })

	w.Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(w.data, "temporal")))
	emptied := time.Now()
	w.boot()
	w.eventually(func() bool { return slices.ContainsFunc(w.ticksOfOften(), emptied.Before) })
}

func TestAWebhookIsCommittedWhenItIsAnswered(t *testing.T) {
	w := start(t, oneAgent+withKey+`
policies: [{tools: [mail], when: untrusted, action: deny}, {action: allow}]
triggers: {ticket: {webhook: {verify: github, secret: secret}, agent: a, input: "{{ body.text }}"}}`, scripted.AsTold)
	w.Key = "secret"
	w.worker("mail")
	const body = `{"text": "mail {}"}`
	deliver := func(signature string) string {
		status, answer := w.post(w.API+"/v1/triggers/ticket", body, "X-Hub-Signature-256", signature, "X-GitHub-Delivery", "1")
		return fmt.Sprint(status, " ", answer)
	}
	assert.Contains(t, deliver(gitHubSignature(body+" ")), fmt.Sprint(http.StatusUnauthorized))
	assert.Contains(t, deliver(gitHubSignature(body)), `200 {"outcome":"started"`)
	w.Kill()
	w.boot()
	assert.Contains(t, deliver(gitHubSignature(body)), `200 {"outcome":"repeated"`)

	tasks := all(w, w.Tasks(w.ctx, client.TaskFilter{}))
	require.Len(t, tasks, 1)
	assert.Contains(t, w.output(tasks[0].ID), "denied")
	assert.Empty(t, w.hitsOf("mail"))
	assert.Contains(t, w.cli("audit", "--key", w.Key, "--person", "trigger:ticket"), `"trigger":"ticket","version":1,"delivery":"1"`)
}
