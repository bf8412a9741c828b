package fairness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const allowAll = "agents: {a: {tools: ['*']}}\npolicies: [{action: allow}]\n"

// fixture has the tool mail, whose workers the test plays.
type fixture struct {
	*testreplica.Replica
	mail *testreplica.Backlog
}

func start(t *testing.T, file string, mail contracts.Tool) fixture {
	r := testreplica.Start(t, allowAll+file, scripted.AsTold)
	mail.Name, mail.Effect = "mail", contracts.Read
	r.RegisterTool(mail)
	return fixture{r, r.Backlog("mail")}
}

// queue makes direct calls, and returns their tasks.
func (f fixture) queue(tenant string, calls int) (tasks []string) {
	for n := range calls {
		call := api.NewCall{Tool: "mail", Arguments: fmt.Appendf(nil, `{"n":%d}`, n), Origin: api.Origin{Tenant: tenant}}
		tasks = append(tasks, f.Must(f.Call(f.Ctx, call)).ID)
	}
	return tasks
}

// begin plays a worker that takes offers until it may run one.
func (f fixture) begin() (delivery.Offer, contracts.Started) {
	for {
		offer := f.mail.Pull()
		if started := f.mail.Start(offer, 1); started.Action != contracts.Skip {
			require.Equal(f.T, contracts.Run, started.Action)
			return offer, started
		}
	}
}

// work runs calls one after the other. Each lasts until so many offers wait, as if it took longer than a refill.
func (f fixture) work(calls, waiting int) (tasks []string) {
	for range calls {
		offer, started := f.begin()
		f.mail.Await(waiting)
		f.mail.Finish(offer, contracts.Succeeded)
		tasks = append(tasks, started.Task)
	}
	return tasks
}

func TestWithoutTenantsEveryCallIsOfferedAtOnce(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	f.queue("", 20)
	assert.Equal(t, 20, f.mail.Len())
}

func TestACallPassesAnotherTenantsBacklog(t *testing.T) {
	for _, flooding := range []string{"acme", ""} {
		t.Run("of "+flooding, func(t *testing.T) {
			f := start(t, "", contracts.Tool{})
			f.queue("globex", 1)
			f.work(1, 0)
			flood := f.queue(flooding, 60)
			assert.Equal(t, 4, f.mail.Len())
			assert.Equal(t, 60, testreplica.All(f.Replica, f.Tools(f.Ctx))[0].Queued, "workers are scaled for the whole backlog")
			ran := f.work(10, 2)

			neighbour := f.queue("globex", 1)[0]
			ran = append(ran, f.work(51, 0)...)
			assert.LessOrEqual(t, slices.Index(ran, neighbour), 4+2*10, "a start has at most two more offered")
			assert.Equal(t, flood, slices.DeleteFunc(ran, func(task string) bool { return task == neighbour }), "a tenant's calls keep their order")
		})
	}
}

func TestTenantsWithBacklogsTakeTurns(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	tenants := map[string][]string{"acme": f.queue("acme", 60), "globex": f.queue("globex", 30), "initech": f.queue("initech", 30)}
	ran := f.work(60, 6)
	for tenant, tasks := range tenants {
		own := slices.DeleteFunc(slices.Clone(ran), func(task string) bool { return !slices.Contains(tasks, task) })
		assert.InDelta(t, 20, len(own), 5, tenant)
	}
}

func TestALoneTenantFillsEverySlot(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	task := f.Must(f.Submit(f.Ctx, api.NewTask{
		Agent: "a", NewMessage: api.NewMessage{Input: manyCalls(50)}, Origin: api.Origin{Tenant: "acme"},
	}))
	var running []delivery.Offer
	for range 50 {
		offer, _ := f.begin()
		running = append(running, offer)
	}
	for _, offer := range running {
		f.mail.Finish(offer, contracts.Succeeded)
	}
	f.Await(task.ID, api.Completed)
}

func manyCalls(count int) string {
	calls := make([]string, count)
	for n := range calls {
		calls[n] = fmt.Sprintf(`mail {"n":%d}`, n)
	}
	return strings.Join(calls, " & ")
}

func TestACapOnRunningCallsKeepsSlotsForOthers(t *testing.T) {
	f := start(t, "limits: {each_tenant: {running_calls: 1}, tenants: {acme: {running_calls: 2}}}", contracts.Tool{})
	flood := f.queue("acme", 10)
	first, _ := f.begin()
	f.begin()
	f.Sweep()
	assert.Zero(t, f.mail.Len())

	neighbours := f.queue("globex", 2)
	_, started := f.begin()
	assert.Equal(t, neighbours[0], started.Task)
	f.mail.Finish(first, contracts.Succeeded)
	_, started = f.begin()
	assert.Equal(t, flood[2], started.Task)
}

func TestTheSweepMovesOnFromCancelledCallsAndAfterARestart(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	flood := f.queue("acme", 12)
	f.Replica = f.Restart()
	f.mail = f.Backlog("mail")
	for _, task := range flood[:6] {
		f.Must(f.Cancel(f.Ctx, task))
	}
	assert.Zero(t, f.mail.Len(), "a cancel has nothing offered that may be cancelled next")
	f.Sweep()
	assert.Equal(t, flood[6:], f.work(6, 0))
}

func TestOffersThatNoWorkerCanRunHoldUpNoOthers(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	flood := f.queue("acme", 6)
	for range 4 {
		assert.Equal(t, contracts.Later, f.mail.Start(f.mail.Pull(), 99).Action)
	}
	f.queue("globex", 4) // so that the workers are never idle
	f.Sweep()
	assert.Subset(t, f.work(6, 0), flood[4:])
}

func TestABusyToolKeepsABacklogWithheld(t *testing.T) {
	f := start(t, "", contracts.Tool{MaxConcurrent: 1})
	f.queue("acme", 20)
	f.begin()
	refused := f.mail.Pull()
	for range 10 {
		assert.True(t, f.mail.Start(refused, 1).Busy)
		f.Sweep()
	}
	assert.Equal(t, 2, f.mail.Len())
}

func TestARetryJoinsTheEndOfItsTenantsQueue(t *testing.T) {
	f := start(t, "", contracts.Tool{Backoff: 1})
	flood := f.queue("acme", 10)
	failing, _ := f.begin()
	f.mail.Finish(failing, contracts.NoEffect)
	assert.Equal(t, append(flood[1:], flood[0]), f.work(10, 0))
}

func TestAPauseHoldsWithheldCallsAndAResumeLosesNone(t *testing.T) {
	f := start(t, "", contracts.Tool{})
	flood := f.queue("acme", 10)
	paused, err := f.Pause(f.Ctx, api.NewPause{Tools: []string{"mail"}, Reason: "Test"})
	require.NoError(t, err)
	f.Sweep()
	assert.Zero(t, testreplica.All(f.Replica, f.Tools(f.Ctx))[0].Queued)

	_, err = f.Resume(f.Ctx, paused.ID, "")
	require.NoError(t, err)
	f.Sweep()
	assert.ElementsMatch(t, flood, f.work(10, 0))
}
