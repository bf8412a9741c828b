package httpapi_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const pausable = `
agents: {a: {tools: ["*", pay_back]}, b: {tools: ["*"]}}
policies: [{tools: [refund], when: has(args.large), action: require_approval}, {action: allow}]
`

var refunds = api.NewPause{Tools: []string{"refund"}, Reason: "The bank pays twice"}

func startPausable(t *testing.T) *testreplica.Replica {
	r := testreplica.Start(t, pausable, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("look", contracts.Read)
	_, err := r.Apply(r.Ctx, api.Apply{Content: "{name: pay_back, steps: [{id: first, call: look}, {id: second, call: refund}]}"})
	require.NoError(t, err)
	return r
}

func callTool(r *testreplica.Replica, tool string) string {
	r.T.Helper()
	return r.Must(r.Call(r.Ctx, api.NewCall{Tool: tool, Arguments: []byte("{}")})).ID
}

// awaitEvent waits for a task's first event of type T that is as wanted.
func awaitEvent[T api.EventData](r *testreplica.Replica, task string, wanted func(T) bool) {
	r.T.Helper()
	for event, err := range r.Follow(r.Ctx, task, 0) {
		require.NoError(r.T, err)
		if data, ok := event.Data.(T); ok && (wanted == nil || wanted(data)) {
			return
		}
	}
}

// awaitHeld requires that a task's refund comes to wait for a pause, visibly and with no deadline.
func awaitHeld(r *testreplica.Replica, task string, by api.Paused) {
	r.T.Helper()
	awaitEvent(r, task, func(held *api.CallHeld) bool { return held.Pause == by.ID })
	waits := r.Must(r.Task(r.Ctx, task)).WaitingFor
	at := slices.IndexFunc(waits, func(wait api.Wait) bool { return wait.Tool == "refund" })
	require.GreaterOrEqual(r.T, at, 0, waits)
	assert.Equal(r.T, api.Wait{Kind: api.WaitPause, Pause: by.ID, Tool: "refund", Call: waits[at].Call, Summary: "the end of a pause: " + by.Reason}, waits[at])
}

func attemptsOf(r *testreplica.Replica, task string) (attempts []int) {
	for _, event := range testreplica.All(r, r.Events(r.Ctx, task)) {
		if started, ok := event.Data.(*api.AttemptStarted); ok && started.Tool == "refund" {
			attempts = append(attempts, started.Attempt)
		}
	}
	return attempts
}

// resume also sweeps, since a slow machine may leave the sweep some of the calls.
func resume(r *testreplica.Replica, paused api.Paused) {
	r.T.Helper()
	_, err := r.Resume(r.Ctx, paused.ID, "")
	require.NoError(r.T, err)
	r.Sweep()
}

func noWorker(int) contracts.Outcome { return "" }

func TestEveryKindOfCallWaitsOutAPauseAndARestart(t *testing.T) {
	r := startPausable(t)
	r.AnswerWith("refund", noWorker)
	queued, approved := r.Ask("refund {}"), r.Ask(`refund {"large":true}`)
	awaitEvent[*api.CallQueued](r, queued, nil)
	request := r.OpenRequest(approved)

	paused := pause(r, refunds)
	r.Sweep()
	r.AnswerWith("refund", func(int) contracts.Outcome { return contracts.Succeeded })
	_, err := r.Decide(r.Ctx, request.ID, api.Decision{Decision: api.Approve})
	require.NoError(t, err)
	tasks := []string{queued, approved, r.Ask("refund {}"), r.Ask("pay_back {}"), callTool(r, "refund")}
	for _, task := range tasks {
		awaitHeld(r, task, paused)
	}
	r.Output(callTool(r, "look"))

	r = r.Restart()
	tasks = append(tasks, callTool(r, "refund"))
	for _, task := range tasks {
		awaitHeld(r, task, paused)
		assert.Empty(t, attemptsOf(r, task))
	}
	resume(r, paused)
	for _, task := range tasks {
		r.Output(task)
		assert.Equal(t, []int{1}, attemptsOf(r, task))
	}
}

func TestARetryWaitsOutAPauseAndLosesNoAttempt(t *testing.T) {
	r := startPausable(t)
	r.RegisterTool(contracts.Tool{Name: "refund", Effect: contracts.Write, Attempts: 2, Backoff: contracts.ToMillis(time.Millisecond)})
	secondOffer := make(chan struct{})
	r.AnswerWith("refund", func(attempt int) contracts.Outcome {
		if attempt == 1 {
			return contracts.NoEffect
		}
		select {
		case <-secondOffer:
		case <-r.Ctx.Done():
		}
		return contracts.Succeeded
	})
	task := callTool(r, "refund")
	awaitEvent[*api.AttemptEnded](r, task, nil)
	paused := pause(r, refunds)
	close(secondOffer)
	awaitHeld(r, task, paused)

	r = r.Restart()
	awaitHeld(r, task, paused)
	assert.Equal(t, []int{1}, attemptsOf(r, task))
	resume(r, paused)
	r.Output(task)
	assert.Equal(t, []int{1, 2}, attemptsOf(r, task))
}

func TestAPausedCallGetsItsWholeQueueTimeoutAtResume(t *testing.T) {
	r := startPausable(t)
	r.AnswerWith("refund", noWorker)
	task := callTool(r, "refund")
	paused := pause(r, refunds)
	r.Sweep()
	awaitHeld(r, task, paused)
	resumedAt := time.Now().Truncate(time.Microsecond)
	resume(r, paused)
	wait := r.Must(r.Task(r.Ctx, task)).WaitingFor[0]
	assert.Equal(t, api.WaitWorker, wait.Kind)
	assert.GreaterOrEqual(t, wait.Until.Sub(resumedAt), 24*time.Hour)
}

func TestACallWaitsForEveryPauseThatMatchesIt(t *testing.T) {
	r := startPausable(t)
	ofAgent := pause(r, api.NewPause{Agents: []string{"a"}, Reason: "It has gone astray"})
	held := r.Ask("refund {}")
	awaitHeld(r, held, ofAgent)
	r.Output(callTool(r, "refund"))
	r.Output(r.Must(r.Submit(r.Ctx, api.NewTask{Agent: "b", NewMessage: api.NewMessage{Input: "refund {}"}})).ID)

	ofTool := pause(r, refunds)
	resume(r, ofAgent)
	awaitHeld(r, held, ofTool)
	r.Must(r.Cancel(r.Ctx, held))
	resume(r, ofTool)
	r.Await(held, api.Cancelled)
	assert.Empty(t, attemptsOf(r, held))
}

func TestADamagedTaskKeepsNoOtherPaused(t *testing.T) {
	r := startPausable(t)
	paused := pause(r, refunds)
	damaged, sound := callTool(r, "refund"), callTool(r, "refund")
	r.Damage(damaged)
	_, err := r.Resume(r.Ctx, paused.ID, "")
	require.NoError(t, err)
	assert.Error(t, r.TrySweep())
	r.Output(sound)
}
