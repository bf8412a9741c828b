package e2e

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/workers"
)

// sdk serves tools from inside the test.
func (w *world) sdk(tools ...workers.Tool) {
	w.t.Helper()
	before := len(all(w, w.Tools(w.ctx)))
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- workers.Serve(ctx, workers.Options{NATS: w.NATS}, tools...) }()
	w.t.Cleanup(func() {
		cancel()
		assert.NoError(w.t, <-served)
	})
	w.eventually(func() bool { return len(all(w, w.Tools(w.ctx))) == before+len(tools) })
}

func TestCallsWaitForWorkersWhoThenShareThem(t *testing.T) {
	w := start(t, oneAgent, scripted.AsTold)
	arrived, release := w.hold("slow")
	assert.Zero(t, w.worker("slow, effect: read").Stop())
	task := w.submit("slow {} & slow {}")
	w.parked(task)
	waiting := w.must(w.Task(w.ctx, task))
	assert.Equal(t, api.Running, waiting.Status)
	assert.Equal(t, "a worker for slow (0 running)", waiting.WaitingFor[0].Summary)
	assert.Equal(t, 2, w.tool("slow").Queued)

	for range 2 {
		w.spawn("worker", "--config", w.toolFile("slow, effect: read"), "--nats", w.NATS, "--concurrency", "1")
		receive(w, arrived)
	}
	tool := w.tool("slow")
	assert.Equal(t, []int{2, 0, 2}, []int{tool.Workers, tool.Queued, tool.Running})
	release()
	w.output(task)
	started := events[*api.AttemptStarted](w, task)
	assert.NotEqual(t, started[0].Worker, started[1].Worker)
}

func TestSIGTERMDrains(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	arrived, release := w.hold("mail")
	worker := w.worker("mail")
	task := w.call("mail", "{}")
	receive(w, arrived)
	worker.Signal(syscall.SIGTERM)
	w.eventually(func() bool { return w.tool("mail").Workers == 0 })
	next := w.call("mail", "{}")
	release()
	assert.Equal(t, "held result", w.output(task))
	assert.Zero(t, worker.Wait())
	assert.Empty(t, events[*api.AttemptStarted](w, next))
}

func TestRetriesFollowTheEffect(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	for _, tool := range []string{"/read", "/idempotent", "/write"} {
		w.backend.HandleFunc(tool, func(out http.ResponseWriter, _ *http.Request) { http.Error(out, "down", http.StatusBadGateway) })
	}
	w.hold("hangs")
	const quick = ", retry: {attempts: 3, backoff: 10ms}"
	w.worker("read, effect: read"+quick, "idempotent, effect: idempotent"+quick, "write"+quick, "hangs, effect: read, timeout: 100ms"+quick)

	assert.Contains(t, w.output(w.submit("read {}")), "HTTP 502", "a final failure goes to the model")
	assert.Contains(t, w.output(w.submit("hangs {}")), `"code":"timeout"`)
	assert.Equal(t, api.KindOutcome, w.request(w.submit("idempotent {}")).Kind)
	assert.Equal(t, api.KindOutcome, w.request(w.submit("write {}")).Kind)
	for tool, attempts := range map[string]int{"read": 3, "idempotent": 3, "write": 1} {
		hits := w.hitsOf(tool)
		require.Len(t, hits, attempts, tool)
		assert.Equal(t, hits[0].header.Get("Idempotency-Key"), hits[attempts-1].header.Get("Idempotency-Key"))
	}
}

func TestAPanicEndsTheAttemptAndNotTheWorker(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	var sent atomic.Int32
	w.sdk(
		workers.Func(workers.Spec{Name: "shaky", Effect: workers.Read}, func(ctx context.Context, _ struct{}) (int, error) {
			if workers.CallOf(ctx).Attempt == 1 {
				panic("boom")
			}
			return workers.CallOf(ctx).Attempt, nil
		}),
		workers.Func(workers.Spec{Name: "mail"}, func(ctx context.Context, _ struct{}) (int32, error) {
			if workers.CallOf(ctx).Attempt == 1 {
				return 0, workers.Retry(0, "busy")
			}
			return sent.Add(1), nil
		}))
	task := w.submit("shaky {}\nmail {}")
	assert.Equal(t, "results: 2 | 1", w.output(task))
	crash := event[*api.AttemptEnded](w, task)
	assert.ErrorIs(t, crash.Error, contracts.Panic)
	assert.Contains(t, crash.Detail, "boom")
}

func TestAModuleOutsideTheCheckoutServesATool(t *testing.T) {
	w := start(t, oneAgent, scripted.AsTold)
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	module := t.TempDir()
	for from, to := range map[string]string{"examples/hello/main.go": "main.go", "go.mod": "go.mod", "go.sum": "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, from))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(module, to), content, 0o600))
	}
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.com/hello", "-require=callyard.dev/callyard@v0.0.0", "-replace=callyard.dev/callyard=" + root},
		{"build", "-o", "hello"},
	} {
		cmd := exec.Command("go", args...)
		cmd.Dir = module
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	w.serving(1, w.spawn(filepath.Join(module, "hello"), "--nats", w.NATS))
	assert.Equal(t, "results: Hello, 世界!", w.output(w.submit(`greet {"name":"世界"}`)))
}

func TestWorkersAndTheCLILinkNeitherTemporalNorSQL(t *testing.T) {
	for _, name := range []string{"worker", "callyard", "hello"} {
		modules, err := exec.Command("go", "version", "-m", programs.Command(name).Path).Output()
		require.NoError(t, err)
		for _, heavy := range []string{"go.temporal.io", "sqlite", "pgx", "nats-server"} {
			assert.False(t, strings.Contains(string(modules), heavy), "%s links %s", name, heavy)
		}
		assert.Equal(t, name == "callyard", strings.Contains(string(modules), "cel-go"), "whether %s links CEL, which takes 6 MB", name)
	}
}
