package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const allowedButRefund = oneAgent + withKey + "policies: [{tools: [refund], action: require_approval}, {action: allow}]\n"

func TestACrashBetweenCommitAndSignal(t *testing.T) {
	c := newCluster(newWorld(t, allowedButRefund, scripted.AsTold), 1)
	orchestrator := c.replica("orchestrator", c.API)
	arrived, release := c.hold("slow")
	c.worker("refund", "slow, timeout: 1h")
	finished, rejected, cancelled, running := c.submit("hi"), c.submit("refund {}"), c.submit("refund {}"), c.submit("slow {}")
	receive(c.world, arrived)
	request := c.request(rejected)
	for _, task := range []string{finished, rejected, cancelled, running} {
		c.parked(task)
	}
	c.eventually(func() bool { return c.unsent("") == 0 })

	c.toTemporal.Cut()
	fresh := c.submit("hi")
	c.send(finished, "again")
	c.decide(request.ID, api.Decision{Decision: api.Reject})
	c.must(c.Cancel(c.ctx, cancelled))
	release()
	event[*api.CallResult](c.world, running)
	orchestrator.Kill()
	for name, count := range map[string]int{"message": 2, "decision": 1, "cancel": 1, "result": 1} {
		assert.Equal(t, count, c.unsent(`"name":"`+name+`"`), "the %s signal was committed and not sent", name)
	}

	c.toTemporal.Mend()
	orchestrator.Restart()
	for _, task := range []string{fresh, finished, rejected, running} {
		c.output(task)
	}
	c.history(cancelled)
	c.eventually(func() bool { return c.unsent("") == 0 })
}

func TestACrashBetweenCommitAndPublish(t *testing.T) {
	c := newCluster(newWorld(t, allowedButRefund, scripted.AsTold), 1)
	orchestrator := c.replica("orchestrator", c.API)
	var mended atomic.Bool
	for _, path := range []string{"/flaky", "/lost"} {
		c.backend.HandleFunc(path, func(out http.ResponseWriter, _ *http.Request) {
			if !mended.Load() {
				out.WriteHeader(http.StatusBadGateway)
			}
		})
	}
	c.worker("refund", "mail", "lost", "flaky, effect: read, retry: {attempts: 100, backoff: 3s}")
	approved, ordered := c.submit("refund {}"), c.submit("lost {}")
	approval, outcome := c.request(approved), c.request(ordered)
	c.eventually(func() bool { return c.unsent("") == 0 })
	retried := c.submit("flaky {}")
	event[*api.AttemptEnded](c.world, retried)

	c.toNATS[0].Cut()
	proposed, direct := c.submit("mail {}"), c.call("mail", "{}")
	c.decide(approval.ID, approve)
	c.decide(outcome.ID, api.Decision{Decision: api.SettleRetry})
	c.eventually(func() bool {
		return c.unsent(`"tool":"mail"`) >= 2 && c.unsent(`"tool":"refund"`) >= 1 && c.unsent(`"attempt":2`) >= 2
	})
	orchestrator.Kill()

	mended.Store(true)
	c.toNATS[0].Mend()
	orchestrator.Restart()
	for _, task := range []string{approved, ordered, retried, proposed, direct} {
		c.output(task)
	}
	for tool, runs := range map[string]int{"refund": 1, "mail": 2, "lost": 2} {
		assert.Len(t, c.hitsOf(tool), runs, tool)
	}
}

func TestAnOutageOfTheDatabaseLosesNoResult(t *testing.T) {
	c := newCluster(newWorld(t, allowedButRefund, scripted.AsTold), 1)
	c.replica("orchestrator", c.API)
	arrived, release := c.hold("mail")
	c.worker("mail, timeout: 10s")
	task := c.submit("mail {}")
	receive(c.world, arrived)
	c.postgres.Kill()
	release()
	response, body := c.raw("GET /readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
	assert.Contains(t, body, "the database does not answer")
	outlastLease()
	c.postgres.Restart()
	assert.Equal(t, "results: held result", c.output(task))
	assert.Empty(t, events[*api.RequestOpened](c.world, task))
}

// takeOver kills the replica that is asking the model, and returns a function that waits for the task's answer.
func takeOver(t testing.TB) (finish func()) {
	asked := make(chan bool, 1)
	var requests atomic.Int32
	c := newCluster(newWorld(t, allowedButRefund, func(request scripted.Request) scripted.Reply {
		if requests.Add(1) == 2 {
			asked <- true
			<-request.Context.Done()
		}
		return scripted.AsTold(request)
	}), 1)
	first := c.replica("orchestrator", c.API)
	c.worker("mail")
	task := c.submit("mail {}")
	receive(c.world, asked)
	c.Server = "http://" + programs.FreeAddress(t)
	c.replica("orchestrator", c.Server)
	first.Kill()
	return func() {
		assert.Equal(t, "results: {}", c.output(task))
		assert.Len(t, c.hitsOf("mail"), 1)
	}
}

func TestAnotherReplicaTakesOver(t *testing.T) { takeOver(t)() }

// BenchmarkDeadOrchestrator measures the time from a SIGKILL until another replica has finished the task.
func BenchmarkDeadOrchestrator(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		finish := takeOver(b)
		b.StartTimer()
		finish()
	}
}
