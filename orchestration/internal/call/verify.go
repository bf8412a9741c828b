package call

import (
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const (
	firstLookAfter = 500 * time.Millisecond
	maxLookPause   = 10 * time.Minute
	// maxUnclear is how many look-ups in a row may say nothing before a person is asked.
	maxUnclear = 4
	// maxHeld is how long a worker that still holds the call can keep "not found" from being believed. Then a person is asked.
	maxHeld = 10 * time.Minute
)

// Verification is how far the look-ups of an unknown outcome have come. Meanwhile the call has no request.
type Verification struct {
	// Reason is why the outcome is unknown.
	Reason string        `json:"reason,omitempty"`
	After  time.Duration `json:"after,omitempty"`
	// QuietSince is since when no worker has held the call.
	QuietSince time.Time `json:"quiet_since,omitzero"`
	// Began is set while a look-up is under way.
	Began   time.Time     `json:"began,omitzero"`
	Pause   time.Duration `json:"pause,omitempty"`
	Unclear int           `json:"unclear,omitempty"`
}

// Verifying reports whether the call's outcome is being looked up.
func (c Call) Verifying() bool { return !c.Verification.QuietSince.IsZero() }

// Verify takes the place of the request for an unknown outcome.
type Verify struct {
	Reason string
	After  time.Duration
}

func (in Verify) apply(m *machine) error {
	m.Verification = Verification{Reason: in.Reason, After: in.After, QuietSince: m.now, Pause: firstLookAfter}
	m.Due = m.now.Add(firstLookAfter)
	return nil
}

func (m *machine) lookUpOutcome() {
	m.Verification.Began, m.Due = m.now, time.Time{}
	m.do(LookUp{ForVerify})
}

// Verified is the end of a look-up of the call's outcome.
type Verified struct {
	Call    string
	Outcome contracts.Outcome
	Result  api.Value
	// Said is the look-up's result or error, in words for a person.
	Said string
	// Last says that another look-up would be in vain.
	Last bool
}

func (in Verified) apply(m *machine) error {
	v := &m.Verification
	if v.Began.IsZero() {
		return nil
	}
	// What counts is when the look-up began: it may have read the tool's system at any moment since.
	mayBelieve := m.Lease.IsZero() && !v.Began.Before(v.QuietSince.Add(v.After))
	if v.Began, v.Unclear = (time.Time{}), v.Unclear+1; in.Outcome != contracts.Unknown {
		v.Unclear = 0
	}
	switch {
	case in.Outcome == contracts.Succeeded:
		m.do(Record{&api.CallVerified{Tool: m.Tool, Outcome: string(in.Outcome), LookUp: in.Call}})
		m.Note = strings.TrimSpace(m.Note + " The call's own result was lost. A look-up has shown that it succeeded, and what follows is that look-up's result.")
		m.succeed(in.Result)
	case in.Outcome == contracts.Failed && mayBelieve:
		m.do(Record{&api.CallVerified{Tool: m.Tool, Outcome: string(in.Outcome), LookUp: in.Call}})
		m.fail(contracts.Errorf(contracts.ToolError, "%s A look-up has shown that it had no effect.", v.Reason))
	case in.Last || v.Unclear >= maxUnclear:
		m.askForOutcome(in.Said)
	case !m.Lease.IsZero() && m.now.Sub(m.Since) > v.After+maxHeld:
		m.askForOutcome(in.Said + " A worker still holds the call.")
	default:
		m.lookAgainLater()
	}
	return nil
}

func (m *machine) lookAgainLater() {
	v := &m.Verification
	v.Pause = min(2*v.Pause, maxLookPause)
	m.Due = m.now.Add(v.Pause)
	if believable := v.QuietSince.Add(v.After); m.Lease.IsZero() && believable.After(m.now) && believable.Before(m.Due) {
		m.Due = believable
	}
}

func (m *machine) askForOutcome(said string) {
	reason := m.Verification.Reason + " " + said
	m.stopVerifying()
	m.Due = time.Time{}
	m.do(Ask{Kind: api.KindOutcome, Reason: reason, Verified: true})
}

func (m *machine) stopVerifying() {
	if !m.Verification.Began.IsZero() {
		m.do(DropLookUps{})
	}
	m.Verification = Verification{}
}
