package lifecycle_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/state"
)

var (
	simulatedTasks = flag.Int("tasks", 3000, "tasks that the simulation plays alone; for every five, three more play together")
	seed           = flag.Uint64("seed", 1, "seed of the simulation")
)

// TestSimulation plays each task through a random interleaving of replies, results, votes, timers, cancels, crashes
// and duplicates. Then the disorder stops, and the task must come to its end. promises_test.go has what is checked.
func TestSimulation(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // so little stays alive that collecting would take a third of the time
	began := time.Now()
	var next, played, inputs atomic.Int64
	var players sync.WaitGroup
	var seen sync.Map
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for number := next.Add(1); number <= int64(*simulatedTasks) && !t.Failed(); number = next.Add(1) {
				tasks := []*simulation{playAlone(*seed, uint64(number))}
				if number%5 == 0 {
					tasks = append(tasks, playTogether(*seed, uint64(number))...)
				}
				for _, s := range tasks {
					if s.broken != "" && !t.Failed() {
						t.Errorf("run %d of seed %d breaks a promise: %s\n%s", number, *seed, s.broken, s.histories())
					}
					played.Add(1)
					inputs.Add(int64(s.inputs))
					for i := range s.events {
						seen.LoadOrStore(s.events[i].Type, true)
					}
				}
			}
		})
	}
	players.Wait()
	t.Logf("%d tasks took %d inputs in %s", played.Load(), inputs.Load(), time.Since(began).Round(time.Millisecond))

	neverHere := []string{
		"history", "text.delta", "definition.changed", "key.changed", "connection.changed", "pause.started", "pause.ended",
		"request.escalated", "request.expiring", "undo.started", "trigger.fired",
	}
	for _, data := range api.EventTypes() {
		if _, happened := seen.Load(data.EventType()); !happened && !t.Failed() {
			assert.Contains(t, neverHere, data.EventType(), "the simulation never led to this event")
		}
	}
}

// simulation is one task, with test doubles for everybody around it.
type simulation struct {
	*memory
	random *rand.Rand
	// together is nil for a task that is played alone.
	together   *together
	proposable []string
	// calm ends the faults, and makes everybody helpful.
	calm   bool
	inputs int

	workflow simulatedWorkflow
	signals  int
	offers   []delivery.Offer
	attempts []attempt
	// reports are those that the provider has yet to get through.
	reports []*providerReport

	ledger     map[string]*ledgerEntry
	lastRounds map[string]int
	broken     string
}

func newSimulation(m *memory, random *rand.Rand) *simulation {
	return &simulation{memory: m, random: random, proposable: proposable, ledger: map[string]*ledgerEntry{}, lastRounds: map[string]int{}}
}

func (s *simulation) chance(percent int) bool { return !s.calm && s.random.IntN(100) < percent }

func pick[T any](s *simulation, from ...T) T { return from[s.random.IntN(len(from))] }

// actors each do one thing if they can.
var actors = []func(*simulation) bool{
	(*simulation).deliverSignal, (*simulation).runWorkflow, (*simulation).answerAsModel,
	(*simulation).takeOffer, (*simulation).finishAttempt, (*simulation).vote, (*simulation).sweepLeases, (*simulation).callBack,
}

func playAlone(seed, number uint64) *simulation { return play(newMemory("support"), seed, number) }

func play(m *memory, seed, number uint64) *simulation {
	s := newSimulation(m, rand.New(rand.NewPCG(seed, number)))
	s.begin()
	for steps := 5 + s.random.IntN(40); steps > 0 && s.broken == ""; steps-- {
		if s.chance(20) || !s.letSomebodyAct() {
			s.disturb()
		}
	}
	s.calm, s.healthySince = true, cmp.Or(s.healthySince, s.now)
	for steps := 0; s.broken == "" && (s.letSomebodyAct() || s.skipToNextDeadline()); steps++ {
		s.promise(steps < 1000, "the task never comes to rest")
	}
	s.checkEnd()
	return s
}

func (s *simulation) begin() {
	if s.chance(10) {
		s.task.Agent = ""
		tool, arguments, _ := strings.Cut(pick(s, `refund {"amount":80}`, `set_address {}`, `move {}`, `compare {}`), " ")
		s.give(lifecycle.Call{Proposal: admission.Proposer{}.Propose(s.newID("call"), must(inForce.PlaybookOrTool(tool)), []byte(arguments))})
		return
	}
	if s.chance(10) {
		s.task.Agent = "careful"
	}
	s.task.DryRun = s.chance(3)
	s.give(lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: secret}})
}

func (s *simulation) letSomebodyAct() bool {
	first := s.random.IntN(len(actors))
	for i := range actors {
		if actors[(first+i)%len(actors)](s) {
			return true
		}
	}
	return false
}

// disturb is whatever can happen to a task from outside.
func (s *simulation) disturb() {
	switch n := s.random.IntN(100); {
	case n < 45:
		s.now = s.now.Add(pick(s, 50*time.Millisecond, time.Second, time.Second, 12*time.Second, 40*time.Second, 2*time.Hour))
	case n < 60:
		s.give(lifecycle.Message{By: person("app"), NewMessage: api.NewMessage{Input: secret}})
	case n < 68:
		s.give(lifecycle.Cancel{By: "app"})
	case n < 69:
		s.give(lifecycle.Erase{By: "admin"})
	case n < 78:
		s.loseOrchestrator()
	case n < 85:
		s.loseWorker()
	case n < 87:
		s.askWhileRunning()
	case n < 92:
		s.renewLease()
	case n < 95 && s.healthySince.IsZero():
		s.healthySince = s.now
	case n < 95:
		s.healthySince = time.Time{}
	default:
		s.signals++ // a duplicate
	}
}

// skipToNextDeadline moves the clock to when the workflow or a lease is due. It does not
// use the sweep for overdue workflows, which would hide a signal that was never sent.
func (s *simulation) skipToNextDeadline() bool {
	next := s.workflow.wakeAt
	for i := range s.calls {
		if lease := s.calls[i].Lease; !lease.IsZero() {
			next = state.Earlier(next, lease)
		}
	}
	if next.IsZero() && len(s.offers) == 0 {
		return false
	}
	s.now = s.now.Add(max(next.Sub(s.now), time.Second))
	return true
}

// give applies an input, sends what follows from it, and checks the promises. It reports whether the input was taken.
func (s *simulation) give(input lifecycle.Input) (lifecycle.Outcome, bool) {
	s.inputs++
	outcome, err := s.apply(input)
	if err != nil {
		_, refusal := errors.AsType[*contracts.Error](err)
		s.promise(refusal || errors.Is(err, lifecycle.ErrSuperseded), "an input has failed: %v", err)
		return outcome, false
	}
	s.checkChange(&outcome)
	for _, d := range outcome.Deliveries {
		switch {
		case d.Offer != nil:
			s.offers = append(s.offers, *d.Offer)
		case d.Signal != nil:
			s.signals++
		case d.Handover != "":
			s.together.rechecks = append(s.together.rechecks, d.Handover)
		}
	}
	s.workflow.noticed = s.workflow.noticed || outcome.Urgent
	return outcome, true
}

// histories includes those of the tasks that it was played with.
func (s *simulation) histories() string {
	if s.together == nil {
		return s.history()
	}
	return historyOf(s.together.tasks)
}

func (s *simulation) history() string {
	var lines []string
	for _, event := range s.events {
		lines = append(lines, fmt.Sprintf("%8s %s %s %s", event.Time.Sub(start), event.Type, event.Call, essentials(event.Data)))
	}
	return strings.Join(lines, "\n")
}
