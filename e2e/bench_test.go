package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// What the benchmarks share. docs/benchmark.md has their method and figures.

const (
	benchTimeout = 30 * time.Minute
	benchFile    = "agents: {a: {tools: [work], max_rounds: 2000}}\npolicies: [{action: allow}]\n"
)

// workload is what the scripted model does with a task. It is the task's input.
type workload struct{ rounds, calls, millis int }

func (l workload) String() string { return fmt.Sprint(l.rounds, l.calls, l.millis) }

// workloadScript reads from the last call how far it has come, so it needs no more of a transcript than that.
func workloadScript(request scripted.Request) (reply scripted.Reply) {
	var l workload
	_, _ = fmt.Sscan(request.Said("user")[0], &l.rounds, &l.calls, &l.millis)
	done := 0
	for _, message := range slices.Backward(request.Messages) {
		if calls := message.ToolCalls; len(calls) > 0 {
			_, _ = fmt.Sscanf(calls[len(calls)-1].Function.Arguments, `{"piece":%d`, &done)
			break
		}
	}
	if done == l.rounds*l.calls {
		return saying("finished")
	}
	for i := range l.calls {
		reply.Calls = append(reply.Calls, scripted.Call{Name: "work", Arguments: fmt.Sprintf(`{"piece":%d,"millis":%d}`, done+i+1, l.millis)})
	}
	return reply
}

// sample is the measurements of one thing.
type sample []float64

func (s sample) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s sample) median() float64 { return s.quantile(0.5) }

func (s sample) String() string {
	return fmt.Sprintf("%.4g (quartiles %.4g to %.4g, n=%d)", s.median(), s.quantile(0.25), s.quantile(0.75), len(s))
}

func millisOf(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// report prints a figure beside its target. A miss fails nothing: it depends on the machine.
func report(measure string, figure float64, relation string, target float64, detail ...any) {
	verdict := "met"
	if relation == "at least" && figure < target || relation == "at most" && figure > target {
		verdict = "MISSED"
	}
	fmt.Printf("\n%s: %.3g (%s %g: %s)\n    %s", measure, figure, relation, target, verdict, fmt.Sprintln(detail...))
}

// inParallel does work the given number of times, so many at once.
func inParallel(times, atOnce int, work func()) {
	var begun atomic.Int64
	var running sync.WaitGroup
	for range atOnce {
		running.Go(func() {
			for begun.Add(1) <= int64(times) {
				work()
			}
		})
	}
	running.Wait()
}

func procFile(b *testing.B, process int, name string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", process, name))
	if err != nil {
		b.Skip("memory and processor time are read from Linux's /proc")
	}
	return string(content)
}

func residentMB(b *testing.B, p *process.Process) float64 { return memoryMB(b, p, "VmRSS") }
func peakMB(b *testing.B, p *process.Process) float64     { return memoryMB(b, p, "VmHWM") }

func memoryMB(b *testing.B, p *process.Process, field string) float64 {
	kib, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(procFile(b, p.ID(), "status"))[1], 64)
	require.NoError(b, err)
	return kib * 1024 / 1e6
}

func processorSeconds(b *testing.B, p *process.Process) float64 { return processorSecondsOf(b, p.ID()) }

func processorSecondsOf(b *testing.B, process int) float64 {
	const userField, ticksPerSecond = 13, 100
	var user, system float64
	_, err := fmt.Sscan(strings.Join(strings.Fields(procFile(b, process, "stat"))[userField:], " "), &user, &system)
	require.NoError(b, err)
	return (user + system) / ticksPerSecond
}

// percentsOfACore measures a process in windows of time.
func percentsOfACore(b *testing.B, p *process.Process, windows int, each time.Duration) (percents sample) {
	for range windows {
		before := processorSeconds(b, p)
		settle(each)
		percents = append(percents, 100*(processorSeconds(b, p)-before)/each.Seconds())
	}
	return percents
}

// quiet lets Temporal, which runs in the given process, finish what one run has left, so that the next does not pay for it.
func quiet(b *testing.B, temporal *process.Process) {
	for busy := true; busy; {
		busy = percentsOfACore(b, temporal, 1, 300*time.Millisecond)[0] > 15
	}
}

func settle(d time.Duration) { time.Sleep(d) }
