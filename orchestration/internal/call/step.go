package call

import (
	"cmp"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Step applies one input. An input that comes too late changes nothing; only a
// person's decision can be refused, since a person needs to hear why.
func Step(c Call, in Input, now time.Time) (Call, []Effect, error) {
	m := machine{Call: c.Upgraded(), now: now}
	m.Attempts = slices.Clone(c.Attempts)
	if m.Verifying() && !m.Lease.IsZero() {
		m.Verification.QuietSince = now
	}
	if err := in.apply(&m); err != nil {
		return c, nil, err
	}
	return m.Call, m.effects, nil
}

// Differs reports whether a step that had no effects has changed the call all the same.
func (c Call) Differs(before Call) bool {
	return !c.Lease.Equal(before.Lease) || !c.Due.Equal(before.Due) || c.Progress != before.Progress || c.Later.Polling != before.Later.Polling ||
		c.Dialogue.InAttempt.Number != before.Dialogue.InAttempt.Number ||
		!slices.Equal(c.Locks, before.Locks) || len(c.factCalls()) != len(before.factCalls())
}

// Input is something that happens to a call.
type Input interface{ apply(*machine) error }

// Effect is something that must be committed together with the new state.
type Effect interface{ isEffect() }

type (
	// Record appends an event.
	Record struct{ Data api.EventData }
	// Dispatch hands the queued attempt to whatever executes the tool.
	Dispatch struct{}
	// Review has the call judged, and gives it the verdict as a [Readmit].
	Review struct{}
	// LookUp makes a call under this one, whose end comes back as [FactFound], [Verified] or [Polled].
	LookUp struct{ Purpose string }
	// DropLookUps ends those that are still open.
	DropLookUps struct{}
	// AwaitCallback gives an accepted call its [Expect].
	AwaitCallback struct{ Response api.Value }
	// Release leaves the lines for locks.
	Release struct{ Locks []string }
	// Ask opens a request.
	Ask struct {
		Kind   api.RequestKind
		Reason string
		// Summary and Choices are those of a question or a handoff.
		Summary string
		Choices []string
		// ToolQuestion is set if the call's tool asks.
		ToolQuestion *api.ToolQuestion
		// Replaces is a request whose votes have lapsed or no longer suffice. With KeepVotes, they count on the new one too.
		Replaces  string
		KeepVotes bool
		// Verified says that a look-up has been tried, and cannot spare the person.
		Verified bool
	}
	// Close closes the open request.
	Close struct{ Status api.RequestStatus }
	// Report gives the call's result to its caller. It comes once; if it said
	// "unknown" or was deferred, a second one with Late set may follow.
	Report struct {
		Result api.Value
		Error  *contracts.Error
		Late   bool
	}
)

func (Record) isEffect()        {}
func (Dispatch) isEffect()      {}
func (Review) isEffect()        {}
func (LookUp) isEffect()        {}
func (DropLookUps) isEffect()   {}
func (AwaitCallback) isEffect() {}
func (Release) isEffect()       {}
func (Ask) isEffect()           {}
func (Close) isEffect()         {}
func (Report) isEffect()        {}

// machine holds the moves that the inputs are made of.
type machine struct {
	Call
	now     time.Time
	effects []Effect
	// closeAs is how an open request closes when the call moves on.
	closeAs api.RequestStatus
}

func (m *machine) do(effects ...Effect) { m.effects = append(m.effects, effects...) }

// enter moves to a state that lasts for the given time, or with 0 until something happens.
func (m *machine) enter(state State, lasts time.Duration) {
	if m.waitsForPerson() {
		m.do(Close{cmp.Or(m.closeAs, api.Withdrawn)})
	}
	if m.State == LookingUp && !m.hasAllFacts() {
		m.do(DropLookUps{})
	}
	m.stopVerifying()
	m.stopPolling()
	m.leaveDialogue(state)
	if state != Accepted {
		m.Progress.Text = ""
	}
	m.State, m.Since, m.Due, m.Hold = state, m.now, time.Time{}, Hold{}
	if lasts > 0 {
		m.Due = m.now.Add(lasts)
	}
	switch state {
	case Held, Connection, Confirmation, Approval, Backoff, Asking, Unknown:
		m.FactsAt, m.Refetches = time.Time{}, 0
	case Ended:
		m.release()
	}
}

// review ends a wait. Much may have changed meanwhile, so the call is judged before it goes on.
func (m *machine) review() {
	m.enter(Proposed, 0)
	m.do(Review{})
}

func (m *machine) queue() {
	m.enter(Queued, m.QueueTimeout.Duration())
	m.do(Record{&api.CallQueued{Tool: m.Tool, Attempt: m.NextAttempt()}}, Dispatch{})
}

func (m *machine) succeed(result api.Value) {
	m.enter(Ended, 0)
	m.Succeeded = true
	m.report(Report{Result: result})
}

func (m *machine) fail(cause *contracts.Error) {
	m.enter(Ended, 0)
	m.report(Report{Error: cause})
}

func (m *machine) report(r Report) {
	r.Late, m.Reported = m.Reported, true
	m.do(r)
}

// giveUp ends the call, unless it may have had its effect: then a person is asked.
func (m *machine) giveUp(cause *contracts.Error) {
	switch {
	case !m.inDoubt():
		m.fail(cause)
	case m.State != Unknown:
		m.enter(Unknown, 0)
		m.do(Ask{Kind: api.KindOutcome, Reason: cause.Message})
	}
}

// endAttempt records what is known of an attempt.
func (m *machine) endAttempt(number int, outcome contracts.Outcome, cause *contracts.Error, detail string) {
	attempt := &m.Attempts[number-1]
	m.do(Record{&api.AttemptEnded{
		Tool: m.Tool, Attempt: number, Outcome: outcome, Error: cause, Detail: detail, Late: attempt.Outcome != "",
	}})
	attempt.Outcome = outcome
}

// abandon stops waiting for the running attempt.
func (m *machine) abandon(cause *contracts.Error) {
	m.endAttempt(len(m.Attempts), contracts.Unknown, cause, "")
	m.retryOrGiveUp(contracts.Unknown, cause, 0)
}

// retryOrGiveUp follows an attempt that did not say how the call ends.
func (m *machine) retryOrGiveUp(outcome contracts.Outcome, cause *contracts.Error, notBefore time.Duration) {
	safe := outcome == contracts.NoEffect || m.Effect != contracts.Write
	used := m.countedAttempts() - m.tokenRefusals()
	if !safe || m.Cancelled || used >= m.MaxAttempts {
		m.giveUp(cause)
		return
	}
	m.enter(Backoff, max(m.backoff(used), min(notBefore, maxRetryAfter)))
}

const (
	maxBackoff    = time.Minute
	maxRetryAfter = 24 * time.Hour
)

// backoff doubles with each attempt. It adds up to a quarter, taken from the
// call's id, so that calls which failed together do not return together.
func (m *machine) backoff(used int) time.Duration {
	wait := max(m.Backoff.Duration(), time.Millisecond)
	for ; used > 1 && wait < maxBackoff; used-- {
		wait = min(2*wait, maxBackoff)
	}
	var spread time.Duration
	for _, b := range []byte(m.ID) {
		spread = (spread*31 + time.Duration(b)) % 256
	}
	return wait + wait/1024*spread
}
