package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func BenchmarkIdleTools(b *testing.B) {
	const tools, window = 5000, 8 * time.Second
	c := newCluster(newSerialWorld(b, benchTimeout, oneAgent+withKey, workloadScript), 1)
	c.env = append(c.env, "CALLYARD_PPROF_LISTEN="+*pprofListen)
	orchestrator := c.directReplica(c.API).Process
	var file strings.Builder
	for i := range tools {
		fmt.Fprintf(&file, "  - {name: t%d, parameters: {type: object, properties: {id: {type: integer}}}, http: {url: %q}}\n", i, c.backendURL)
	}
	worker := c.spawn("worker", "--config", programs.WriteFile(b, "tools.yaml", "tools:\n"+file.String()), "--nats", c.NATS)
	for strings.Count(worker.Log(), "msg=serving") < tools {
		require.NoError(b, c.ctx.Err())
		settle(time.Second)
	}
	for arrivals := -1; arrivals != strings.Count(orchestrator.Log(), "has arrived"); settle(window) {
		arrivals = strings.Count(orchestrator.Log(), "has arrived")
	}
	percents := percentsOfACore(b, orchestrator, 3, window)
	worker.Kill()
	report("per cent of a core with 5,000 idle tools", percents.median(), "at most", 5, percents, "after", strings.Count(orchestrator.Log(), "has arrived"), "arrivals")
}

func BenchmarkSlowModel(b *testing.B) {
	const tasks = 200
	var asked atomic.Int64
	answer := make(chan struct{})
	w := newSerialWorld(b, benchTimeout, benchFile, func(scripted.Request) scripted.Reply {
		asked.Add(1)
		<-answer
		return saying("finished")
	})
	w.env = []string{"CALLYARD_PPROF_LISTEN=" + *pprofListen}
	w.boot()
	w.benchWorker(1)
	var users sync.WaitGroup
	for range tasks {
		users.Go(func() { w.output(w.submit("hello")) })
	}
	w.eventually(func() bool { return asked.Load() >= tasks })
	quiet(b, w.Process)
	percent := percentsOfACore(b, w.Process, 1, 72*time.Second)[0]
	close(answer)
	users.Wait()
	report("per cent of a core with 200 tasks that wait for a model", percent, "at most", 10)
	report("requests that were sent twice", float64(asked.Load()-tasks), "at most", 0)
}

// slowestCallDuring makes calls one after the other while work goes on.
func (w *world) slowestCallDuring(work func()) (millis float64) {
	var working sync.WaitGroup
	var done atomic.Bool
	working.Go(func() {
		defer done.Store(true)
		work()
	})
	for !done.Load() {
		millis = max(millis, millisOf(func() { w.output(w.call("work", `{"piece":1,"millis":0}`)) }))
		settle(20 * time.Millisecond)
	}
	working.Wait()
	return millis
}

// sayingAsMuch answers with as many bytes as the last message says.
func sayingAsMuch(request scripted.Request) scripted.Reply {
	said := request.Said("user")
	size, _ := strconv.Atoi(said[len(said)-1])
	return saying(strings.Repeat("word ", size/5))
}

func BenchmarkManyStreams(b *testing.B) {
	w := newSerialWorld(b, benchTimeout, benchFile, sayingAsMuch)
	w.boot()
	w.benchWorker(1)
	large := w.submit("50000")
	for range 9 { // the reply and the answer each hold the text
		w.output(large)
		w.send(large, "50000")
	}
	last := w.reaches(large, api.Completed).LastEvent
	report("ms of the slowest other call while 1,000 streams open on a record of 1 MB", w.slowestCallDuring(func() {
		inParallel(1000, 1000, func() {
			for event, err := range w.Follow(w.ctx, large, 0) {
				if !assert.NoError(b, err) || event.Seq == last {
					break
				}
			}
		})
	}), "at most", 1000)
}

func BenchmarkLargeReply(b *testing.B) {
	measure := func(database string, w *world, orchestrator *process.Process) {
		w.benchWorker(1)
		slowest := w.slowestCallDuring(func() { w.output(w.submit(fmt.Sprint(63 << 20))) })
		report("ms of the slowest other call during a reply of 63 MiB, on "+database, slowest, "at most", 1000, "MB at the peak:", peakMB(b, orchestrator))
	}
	w := newSerialWorld(b, benchTimeout, benchFile, sayingAsMuch)
	w.env = []string{"CALLYARD_PPROF_LISTEN=" + *pprofListen}
	w.boot()
	measure("SQLite", w, w.Process)
	w.Kill()
	c := newCluster(newSerialWorld(b, benchTimeout, benchFile+withKey, sayingAsMuch), 1)
	measure("PostgreSQL", c.world, c.directReplica(c.API).Process)
}

func BenchmarkWideSchema(b *testing.B) {
	compile := func(count int) (millis sample) {
		properties := object{}
		for i := range count {
			properties[fmt.Sprint("p", i)] = object{"type": "string"}
		}
		source := jsonx.Must(object{"type": "object", "properties": properties})
		for range 5 {
			millis = append(millis, millisOf(func() {
				_, err := schema.Compile(source)
				require.NoError(b, err)
			}))
		}
		return millis
	}
	few, many := compile(1870), compile(18_700)
	report("time to load a schema of 18,700 properties against 1,870", many.median()/few.median(), "at most", 15, "ms:", few, "then", many)
}

func BenchmarkForEach(b *testing.B) {
	w := newSerialWorld(b, benchTimeout, benchFile+`playbooks:
  - name: each
    description: d
    input: {type: object, properties: {items: {type: array}, millis: {type: integer}}}
    steps: [{id: each, for_each: input.items, call: work, args: {piece: "{{ item }}", millis: "{{ input.millis }}"}}]
    output: "{{ size(steps.each) }}"
`, workloadScript)
	w.env = []string{"CALLYARD_PPROF_LISTEN=" + *pprofListen}
	w.boot()
	w.benchWorker(1)
	seconds := func(count int) float64 {
		before := processorSeconds(b, w.Process)
		require.Equal(b, fmt.Sprint(count), w.output(w.call("each", string(jsonx.Must(object{"items": rand.Perm(count), "millis": 0})))))
		return processorSeconds(b, w.Process) - before
	}
	few := sample{seconds(1000), seconds(1000), seconds(1000)}
	many := seconds(10_000)
	report("processor time of for_each over 10,000 items against 1,000", many/few.median(), "at most", 12, "seconds:", few, "then", many)
}

// BenchmarkErasure makes its long task of rounds with 100 calls.
func BenchmarkErasure(b *testing.B) {
	w := newSerialWorld(b, benchTimeout, "", workloadScript)
	w.configure("models: {default: {base_url: MODEL, model: scripted, context_window: 30000}}\n" + benchFile)
	w.boot()
	w.benchWorker(100)
	long := w.reaches(w.submit(workload{200, 100, 0}.String()), api.Completed)
	require.Greater(b, long.LastEvent, int64(100_000))
	var erasing float64
	slowest := w.slowestCallDuring(func() { erasing = millisOf(func() { w.cli("erase", "--task", long.ID) }) })
	report("ms of the slowest other call while a task of 100,000 events is erased", slowest, "at most", 1000, "the erasure took", erasing, "ms")
}

// BenchmarkRecovery copies one queued call in SQL, so that NATS has none of the copies' offers.
func BenchmarkRecovery(b *testing.B) {
	const calls = 200_000
	c := newCluster(newSerialWorld(b, benchTimeout, allowAll+withKey, workloadScript), 1)
	orchestrator := c.directReplica(c.API)
	c.worker("unserved").Stop()
	c.parked(c.call("unserved", "{}"))
	orchestrator.Stop()
	for _, table := range []string{"tasks", "calls"} {
		c.execute(fmt.Sprintf(`INSERT INTO %[1]s SELECT copy.* FROM %[1]s original, generate_series(2, %[2]d) n,
			json_populate_record(NULL::%[1]s, regexp_replace(row_to_json(original)::text, '(task|call)_([0-9a-f]{32})', '\1_\2' || n, 'g')::json) copy`, table, calls))
	}
	c.execute("ANALYZE")
	c.natsNodes[0].Kill()
	require.NoError(b, os.RemoveAll(c.natsFolders[0]))
	c.natsNodes[0].Restart()
	conn, err := nats.Connect(c.NATS)
	require.NoError(b, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(b, err)

	var offers uint64
	millis := millisOf(func() {
		orchestrator.Restart()
		for ; offers < calls; settle(time.Second) {
			stream, err := js.Stream(c.ctx, contracts.Stream)
			require.NoError(b, err)
			offers = stream.CachedInfo().State.Msgs
		}
	})
	report("seconds until 200,000 lost offers are back", millis/1000, "at most", 300, offers, "offers")
}
