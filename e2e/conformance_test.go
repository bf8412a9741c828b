package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/conformance"
	"callyard.dev/callyard/internal/testbed/programs"
)

// conform runs the suite on a built worker, and returns what happened in the cases that failed.
func (w *world) conform(flags string, worker string, args ...string) (ran int, failures map[string]string) {
	w.t.Helper()
	line := append(strings.Fields("conformance --json --timeout 2m "+flags), "--", programs.Command(worker).Path)
	cmd := w.command("callyard", append(line, args...)...)
	var printed bytes.Buffer
	cmd.Stdout = &printed
	suite := programs.Start(w.t, cmd)
	receive(w, suite.Exited())
	var results []conformance.Result
	require.NoError(w.t, json.Unmarshal(printed.Bytes(), &results), suite.Log())
	failures = map[string]string{}
	for _, result := range results {
		if !result.Passed {
			failures[result.Name] = result.Happened
		}
		// Only the faulty worker is without connections.
		assert.Equal(w.t, worker == "faultyworker" && strings.Contains(result.Name, "token"), result.Skipped, result.Name)
	}
	assert.Equal(w.t, min(len(failures), 1), suite.Wait())
	return len(results), failures
}

func TestTheGoWorkerConforms(t *testing.T) {
	every, err := conformance.Pick(nil)
	require.NoError(t, err)
	t.Parallel()
	for flags, cases := range map[string]int{"--parallel 4": len(every), "--websocket --case restart,chunks,files --parallel 2": 3} {
		t.Run(flags, func(t *testing.T) {
			ran, failures := newWorld(t, "", nil).conform(flags, "conformance")
			assert.Equal(t, cases, ran)
			assert.Empty(t, failures)
		})
	}
}

func TestAFaultyWorkerFailsTheCaseOfItsFault(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]struct{ passes, fails, happened string }{
		"never-drains": {"early-run,skip,duplicate,lost-confirmation,block,numbers,unknown,token", "drain", "the command ended (signal: terminated)"},
		"runs-early":   {"succeeded", "early-run", "the handler began while start had no answer"},
		"ignores-skip": {"succeeded", "duplicate", "the handler began 2 times"},
		"reports-once": {"", "lost-confirmation", "finish"},
		"never-renews": {"succeeded", "block", "in vain for renew while the handler ran"},
		"rounds":       {"succeeded", "numbers", "was sent as"},
		"hides-doubt":  {"succeeded", "unknown", "finish said failed"},
	} {
		t.Run(fault, func(t *testing.T) {
			flags := "--parallel 2 --case " + strings.Trim(want.passes+","+want.fails, ",")
			if fault == "reports-once" {
				flags += " --timeout 10s" // only a time-out shows what is never sent
			}
			_, failures := newWorld(t, "", nil).conform(flags, "faultyworker", fault)
			assert.Contains(t, failures[want.fails], want.happened)
			delete(failures, want.fails)
			assert.Empty(t, failures)
		})
	}
}

func TestConformanceConfinesTheWorker(t *testing.T) {
	w := newWorld(t, "", nil)
	code, output := w.finish("callyard", "conformance", "--timeout", "2m", "--case", "succeeded", "--", programs.Command("faultyworker").Path, "long-inbox")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `beyond its permissions: Subscription Violation - Subject "_INBOX.callyard.conformance%2Etool%2F%C3%BC.\w+.1"`, output)
	_, failures := w.conform("--wide-permissions --case succeeded", "faultyworker", "long-inbox")
	assert.Empty(t, failures)
}

func TestConformanceSaysWhyItCannotBegin(t *testing.T) {
	w := newWorld(t, "", nil)
	for want, args := range map[string][]string{
		`(?s)ended \(exit status 3\) .* to register .*no module\\u001b\[2J`:     {"--", "sh", "-c", `printf 'no module\033[2J' >&2; exit 3`},
		`"no-such-program": executable file not found`:                          {"--", "no-such-program"},
		`no case "nope"; the cases are .*duplicate`:                             {"--case", "nope", "--", "true"},
		`(?s)waited 1s in vain for the worker to register "conformance.tool/ü"`: {"--timeout", "1s", "--", "sleep", "600"},
		"must be positive": {"--parallel", "0", "--", "true"},
	} {
		code, output := w.finish("callyard", append([]string{"conformance", "--timeout", "2m", "--parallel", "1"}, args...)...)
		assert.Equal(t, 1, code)
		assert.Regexp(t, want, output)
	}
}

func TestConformanceLeavesNothingBehind(t *testing.T) {
	w := newWorld(t, "", nil)
	scratch, noted := t.TempDir(), filepath.Join(t.TempDir(), "pid")
	w.env = []string{"TMPDIR=" + scratch}
	suite := w.spawn("callyard", "conformance", "--timeout", "2m", "--case", "skip", "--", "sh", "-c", `sleep 600 & echo $! > "$0"; wait`, noted)
	var grandchild int
	w.eventually(func() bool {
		text, _ := os.ReadFile(noted)
		grandchild, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return grandchild > 0
	})
	suite.Signal(syscall.SIGINT)
	assert.Equal(t, 1, suite.Wait())
	assert.Contains(t, suite.Log(), "interrupted")
	w.eventually(func() bool {
		// A process that has ended may be left as a zombie where nothing collects orphans.
		state, _ := programs.Command("/bin/sh", "-c", `ps -o stat= -p "$0"`, strconv.Itoa(grandchild)).Output()
		return len(state) == 0 || bytes.Contains(state, []byte("Z"))
	})
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}
