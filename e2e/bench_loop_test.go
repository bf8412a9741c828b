package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	temporal "go.temporal.io/sdk/client"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const tasksAtOnce = 32

var pprofListen = flag.String("bench.pprof", "", "where the orchestrator serves its profiles")

// side runs a task to its end, and returns its workflow's id.
type side func(workload) string

func (w *world) benchWorker(slots int) {
	w.serving(1, w.spawn("benchworker", "--nats", w.NATS, "--concurrency", fmt.Sprint(slots)))
}

func (w *world) callyardSide() side {
	w.HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: tasksAtOnce}}
	return func(l workload) string {
		task, err := w.Submit(w.ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: l.String()}}, client.Wait(testTimeout))
		assert.NoError(w.t, err)
		assert.Equal(w.t, "finished", api.Text(task.Output), task.Error)
		return task.ID
	}
}

// baselineSide uses the Temporal server of the world's orchestrator.
func (w *world) baselineSide() side {
	w.logged(w.spawn("baseline", w.Temporal, w.modelURL), "ready")
	service := w.temporal()
	return func(l workload) string {
		var output string
		run, err := service.ExecuteWorkflow(w.ctx, temporal.StartWorkflowOptions{TaskQueue: "baseline"}, "agent", l.String())
		require.NoError(w.t, err)
		assert.NoError(w.t, run.Get(w.ctx, &output))
		assert.Equal(w.t, "finished", output)
		return run.GetID()
	}
}

func (run side) callsPerSecond(tasks int, l workload) float64 {
	return float64(tasks*l.rounds*l.calls) * 1000 / millisOf(func() { inParallel(tasks, tasksAtOnce, func() { run(l) }) })
}

func startBench(b *testing.B) *world {
	w := newSerialWorld(b, benchTimeout, benchFile, workloadScript)
	w.env = []string{"CALLYARD_PPROF_LISTEN=" + *pprofListen}
	w.boot()
	return w
}

func bothSides(b *testing.B) (w *world, ours, theirs side) {
	w = startBench(b)
	w.benchWorker(4 * tasksAtOnce)
	ours, theirs = w.callyardSide(), w.baselineSide()
	for _, warming := range []side{ours, theirs} {
		warming.callsPerSecond(tasksAtOnce, workload{5, 1, 0})
	}
	return w, ours, theirs
}

func BenchmarkThroughput(b *testing.B) {
	w, ours, theirs := bothSides(b)
	for _, calls := range []int{1, 4} {
		var callyard, baseline sample
		for range 5 {
			quiet(b, w.Process)
			callyard = append(callyard, ours.callsPerSecond(128, workload{5, calls, 0}))
			quiet(b, w.Process)
			baseline = append(baseline, theirs.callsPerSecond(128, workload{5, calls, 0}))
		}
		report(fmt.Sprintf("calls a second at %d a round, against the baseline", calls), callyard.median()/baseline.median(), "at least", 7,
			"Callyard", callyard, "baseline", baseline)
	}
}

func BenchmarkLatency(b *testing.B) {
	w, ours, theirs := bothSides(b)
	quiet(b, w.Process)
	for _, calls := range []int{1, 4} {
		var callyard, baseline sample
		for range 41 {
			settle(50 * time.Millisecond)
			callyard = append(callyard, millisOf(func() { ours(workload{5, calls, 0}) }))
			settle(50 * time.Millisecond)
			baseline = append(baseline, millisOf(func() { theirs(workload{5, calls, 0}) }))
		}
		report(fmt.Sprintf("latency of a lone task at %d a round, against the baseline", calls), callyard.median()/baseline.median(), "at most", 0.15,
			"ms: Callyard", callyard, "baseline", baseline)
	}
}

func BenchmarkHistory(b *testing.B) {
	w, ours, theirs := bothSides(b)
	size := func(run side) (bytes, events int) {
		history := w.history(run(workload{200, 1, 0}))
		require.Empty(b, history[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(), "there is one run to count")
		for _, event := range history {
			bytes += event.Size()
		}
		return bytes, len(history)
	}
	ourBytes, ourEvents := size(ours)
	theirBytes, theirEvents := size(theirs)
	report("bytes of history after 200 rounds, against the baseline", float64(ourBytes)/float64(theirBytes), "at most", 0.01,
		"Callyard", ourBytes, "in", ourEvents, "events; baseline", theirBytes, "in", theirEvents)
}

func BenchmarkScaling(b *testing.B) {
	w := startBench(b)
	run := w.callyardSide()
	measure := func(tasks int) (rates sample) {
		for range 3 {
			rates = append(rates, run.callsPerSecond(tasks, workload{5, 4, 200}))
		}
		return rates
	}
	w.benchWorker(4)
	one := measure(12)
	for range 7 {
		w.benchWorker(4)
	}
	eight := measure(96)
	report("calls a second of a 200 ms tool, 8 workers against 1", eight.median()/one.median(), "at least", 7, "one", one, "eight", eight)
}

func BenchmarkLongTask(b *testing.B) {
	var mu sync.Mutex
	var gaps sample
	replied := time.Now()
	w := newSerialWorld(b, benchTimeout, "", func(request scripted.Request) scripted.Reply {
		mu.Lock()
		defer mu.Unlock()
		gaps = append(gaps, request.Arrived.Sub(replied).Seconds()*1000)
		defer func() { replied = time.Now() }()
		return workloadScript(request)
	})
	w.configure("models: {default: {base_url: MODEL, model: scripted, context_window: 4000}}\n" + benchFile)
	w.boot()
	w.benchWorker(1)
	w.callyardSide()(workload{1050, 1, 0})
	early, late := gaps[50:150], gaps[950:1050]
	report("time of a round outside the model, round 1,000 against round 100", late.median()/early.median(), "at most", 2, "ms:", early, "then", late)
}

func BenchmarkFootprint(b *testing.B) {
	var seconds, megabytes sample
	for range 5 {
		w := newSerialWorld(b, benchTimeout, benchFile, workloadScript)
		seconds = append(seconds, millisOf(w.boot)/1000)
		worker := w.worker("idle")
		settle(5 * time.Second)
		megabytes = append(megabytes, residentMB(b, worker))
		worker.Kill()
		w.Kill()
	}
	report("seconds until a new dev is ready", seconds.median(), "at most", 2, seconds)
	report("MB of an idle worker", megabytes.median(), "at most", 30, megabytes)
}
