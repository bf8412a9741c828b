package e2e

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

var benchBacklog = flag.Int("bench.backlog", 10_000, "calls that one tenant has queued, at the least, in the benchmark Neighbour")

// The worker has as many slots as by default, and a call takes so long on average.
const neighbourSlots, neighbourMillis = 8, 200

func workOf(tenant string, millis int) api.NewCall {
	return api.NewCall{Tool: "work", Arguments: fmt.Appendf(nil, `{"piece":1,"millis":%d}`, millis), Origin: api.Origin{Tenant: tenant}}
}

// timeCalls makes a tenant's direct calls one at a time. It measures from sending each until its attempt is granted, and until its result is back.
func (w *world) timeCalls(tenant string) (toStart, toEnd sample) {
	for range 41 {
		settle(rand.N(neighbourMillis * time.Millisecond)) // or each would meet the slots at the same point
		sent := time.Now()
		task := w.must(w.Call(w.ctx, workOf(tenant, neighbourMillis), client.Wait(testTimeout)))
		toEnd = append(toEnd, time.Since(sent).Seconds()*1000)
		require.Equal(w.t, api.Completed, task.Status)
		for _, event := range all(w, w.Events(w.ctx, task.ID)) {
			if _, started := event.Data.(*api.AttemptStarted); started {
				toStart = append(toStart, event.Time.Sub(sent).Seconds()*1000)
			}
		}
	}
	return toStart, toEnd
}

// flood makes direct calls until so many are queued. Their lengths vary, or all slots would come free together.
func (w *world) flood(tenant string, queued int) {
	inParallel(queued-w.tool("work").Queued, tasksAtOnce, func() {
		call := workOf(tenant, neighbourMillis/2+rand.IntN(neighbourMillis))
		_, err := w.Call(w.ctx, call)
		for ; errors.Is(err, contracts.Overloaded); _, err = w.Call(w.ctx, call) {
			settle(time.Second)
		}
		assert.NoError(w.t, err)
	})
}

func BenchmarkNeighbour(b *testing.B) {
	// drained is more than the worker gets through during one measurement.
	const drained = 1500
	w := startBench(b)
	w.HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: tasksAtOnce}}
	startWorker := func() (stop func() int) {
		return w.serving(1, w.spawn("benchworker", "--nats", w.NATS, "--concurrency", fmt.Sprint(neighbourSlots))).Stop
	}
	stopWorker := startWorker()
	quiet(b, w.Process)
	startAlone, endAlone := w.timeCalls("globex")

	for _, setting := range []struct {
		name, limits string
		slots        int
	}{
		{"with no limits set", "", neighbourSlots},
		{"with running_calls of 7", "limits: {each_tenant: {running_calls: 7}}\n", neighbourSlots - 1},
	} {
		stopWorker()
		w.Stop()
		w.configure("models: {default: {base_url: MODEL, model: scripted}}\n" + benchFile + setting.limits)
		w.boot()
		w.flood("acme", *benchBacklog+drained)
		w.eventually(func() bool { return w.scrape()["callyard_active_tasks"] == 0 })
		quiet(b, w.Process)
		stopWorker = startWorker()
		w.eventually(func() bool { return w.tool("work").Running == setting.slots })

		before, began := w.tool("work").Queued, time.Now()
		start, end := w.timeCalls("globex")
		after := w.tool("work").Queued
		require.GreaterOrEqual(b, after, *benchBacklog, "the backlog must last")
		fmt.Printf("\n%s, the backlog went from %d calls to %d, at %.3g a second\n", setting.name, before, after, float64(before-after)/time.Since(began).Seconds())
		report("time until another tenant's call starts, "+setting.name+", against alone", start.median()/startAlone.median(), "at most", 2, "ms:", start, "against", startAlone)
		report("time until it ends, "+setting.name+", against alone", end.median()/endAlone.median(), "at most", 2, "ms:", end, "against", endAlone)
	}
}

// BenchmarkLoneTenant needs two orchestrators, since one that has seen a tenant queues the other tasks in the same way.
func BenchmarkLoneTenant(b *testing.B) {
	var worlds [2]*world
	var sides [2]side
	for i, tenant := range []string{"", ", tenant: acme"} {
		w := newSerialWorld(b, benchTimeout, benchFile+"auth: {keys: [{name: app, key: secret, roles: [submitter]"+tenant+"}]}\n", workloadScript)
		w.Key = "secret"
		w.boot()
		w.benchWorker(4 * tasksAtOnce)
		worlds[i], sides[i] = w, w.callyardSide()
		sides[i].callsPerSecond(tasksAtOnce, workload{5, 1, 0})
	}
	for _, l := range []workload{{5, 1, 0}, {5, 4, 0}, {5, 4, 1000}} {
		var rates [2]sample
		for range 3 {
			for i, run := range sides {
				quiet(b, worlds[0].Process)
				quiet(b, worlds[1].Process)
				rates[i] = append(rates[i], run.callsPerSecond(64, l))
			}
		}
		report(fmt.Sprintf("calls a second of %d ms at %d a round, a lone tenant against no tenants", l.millis, l.calls),
			rates[1].median()/rates[0].median(), "at least", 0.8, rates[1], "against", rates[0])
	}
}
