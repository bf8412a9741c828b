package commit

import (
	"sync"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// report is a worker's start or finish, which waits for a [Series] to commit it.
type report struct {
	input lifecycle.Input
	// answered is closed without an answer if the report has been turned away.
	answered chan<- answer
}

type answer struct {
	started contracts.Started
	err     error
}

func (r report) answer(started contracts.Started, err error) {
	if r.answered != nil {
		r.answered <- answer{started, err}
	}
}

func turnAway(waiting []report) {
	for _, r := range waiting {
		if r.answered != nil {
			close(r.answered)
		}
	}
}

// reports is where they wait.
type reports struct {
	arrived chan struct{}

	mu      sync.Mutex
	calls   map[string]awaitedCall
	waiting []report
}

type awaitedCall struct {
	tool           string
	stopAttracting func()
}

// Report gives a worker's input about a call to the series that waits for it. If none does, it is not taken, and nothing has happened.
func (c *Committer) Report(tool, call string, input lifecycle.Input) (_ contracts.Started, taken bool, _ error) {
	answered := make(chan answer, 1)
	if s, ok := c.awaited.Load(call); !ok || !s.(*Series).reports.add(tool, call, report{input, answered}) {
		return contracts.Started{}, false, nil
	}
	given, taken := <-answered
	return given.started, taken, given.err
}

func (r *reports) add(tool, call string, next report) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if awaited, ok := r.calls[call]; !ok || awaited.tool != tool {
		return false
	}
	r.waiting = append(r.waiting, next)
	select {
	case r.arrived <- struct{}{}:
	default:
	}
	return true
}

func (r *reports) take() (waiting []report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.arrived:
	default:
	}
	waiting, r.waiting = r.waiting, nil
	return waiting
}

// await takes reports about those of the calls that are with workers, and about no others.
func (s *Series) await(calls []call.Call) {
	c, r := s.committer, &s.reports
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.calls
	r.calls = map[string]awaitedCall{}
	for i := range calls {
		next := &calls[i]
		// The reports about a call that needs its user's token go through the commands, which have it.
		if next.State != call.Queued && next.State != call.Running || next.Connection != "" {
			continue
		}
		awaited, already := before[next.ID]
		if delete(before, next.ID); !already {
			awaited = awaitedCall{next.Tool, c.Attract(next.ID)}
			c.awaited.Store(next.ID, s)
		}
		r.calls[next.ID] = awaited
	}
	for id, awaited := range before {
		c.awaited.CompareAndDelete(id, s)
		awaited.stopAttracting()
	}
	if len(r.calls) == 0 {
		turnAway(r.waiting)
		r.waiting = nil
	}
}
