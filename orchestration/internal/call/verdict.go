package call

import (
	"bytes"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
)

// Verdict is what must happen before a call may start. With no field set, nothing must.
type Verdict struct {
	// Judgement is nil until policy has all that it needs.
	Judgement     *api.Judgement
	TotalVersions map[string]int
	// Origins are set if they have just been traced.
	Origins []api.ArgumentOrigin
	Refusal *contracts.Error
	// Preview ends the call as a dry run does.
	Preview bool
	Connect Connect
	Consent Consent
	// Changes make the votes so far lapse.
	Changes []api.FactChange
	// Locks are those whose lines the call has joined.
	Locks []string
	Hold  Hold
	// Facts, unless it is nil, replaces those that the call has. LookUps are the ones still to get.
	Facts   map[string]Fact
	LookUps map[string]policy.LookUp
}

// Hold is why a call may not go on yet: a pause, a lock, or a total that is being counted.
type Hold struct {
	Kind api.WaitKind `json:"kind,omitempty"`
	// Name is the pause's id, the lock's value or the total's name.
	Name string `json:"name,omitempty"`
	// Holder had the lock when the wait began. Within, if set, bounds that wait.
	Holder string        `json:"-"`
	Within time.Duration `json:"-"`
}

// Admit is the first verdict on a call.
type Admit Verdict

func (in Admit) apply(m *machine) error {
	if m.State != Proposed {
		return nil
	}
	m.do(Record{&api.CallProposed{
		Tool: m.Tool, Step: m.Step, Undoes: m.Undoes, Purpose: m.Purpose, Agent: m.Agent,
		ToolVersion: m.ToolVersion, Effect: m.Effect, Arguments: m.Arguments, Judgement: in.Judgement, Origins: in.Origins,
	}})
	m.follow(Verdict(in))
	return nil
}

// Readmit is a later verdict on a call that has yet to start.
type Readmit Verdict

func (in Readmit) apply(m *machine) error {
	if m.State != Proposed && !m.State.WaitsToStart() {
		return nil
	}
	if in.Judgement != nil && (m.HasJustLookedUp(m.now) || !bytes.Equal(jsonx.Must(in.Judgement), jsonx.Must(m.Judgement))) {
		m.do(Record{&api.CallJudged{Tool: m.Tool, Judgement: *in.Judgement, Facts: m.factCalls(), Origins: in.Origins}})
	}
	m.follow(Verdict(in))
	return nil
}

func (m *machine) follow(v Verdict) {
	if v.Judgement != nil {
		m.Judgement, m.TotalVersions = v.Judgement, v.TotalVersions
	}
	if v.Origins != nil {
		m.Origins = v.Origins
	}
	if v.Locks != nil {
		m.Locks = v.Locks
	}
	switch {
	case v.Refusal != nil && m.inDoubt():
		m.giveUp(contracts.Errorf(v.Refusal.Code, "An earlier attempt may have taken effect, and the next one was refused: %s", v.Refusal.Message))
	case v.Refusal != nil:
		m.giveUp(v.Refusal)
	case v.Preview:
		m.do(Record{&api.CallPreviewed{Tool: m.Tool, Arguments: m.Arguments, NeedsApproval: v.Consent.Approve, Reason: v.Consent.Reason}})
		m.succeed(jsonx.Must("Dry run: this call is valid, and was NOT run. Do not repeat it, and do not say that it has happened."))
	case v.Connect.Name != "":
		m.awaitConnection(v.Connect)
	case v.LookUps != nil:
		m.lookUpFacts(v.Facts, v.LookUps)
		return
	case m.seekConsent(v):
	case v.Hold.Kind != "":
		m.hold(v.Hold)
	case m.Delay > 0 && len(m.Attempts) == 0 && m.State != Queued:
		m.release()
		m.enter(Backoff, m.Delay)
	case m.State != Queued:
		m.queue()
	}
	// Only now, since leaving a state drops the look-ups that the call's own facts show as open.
	if v.Facts != nil {
		m.Facts = v.Facts
	}
}

func (m *machine) hold(hold Hold) {
	if hold.Kind != api.WaitLock {
		m.release()
	}
	if m.State == Held && m.Hold.Kind == hold.Kind && m.Hold.Name == hold.Name {
		return
	}
	m.enter(Held, hold.Within)
	m.Hold = Hold{Kind: hold.Kind, Name: hold.Name}
	event := &api.CallHeld{Tool: m.Tool, Kind: hold.Kind}
	switch hold.Kind {
	case api.WaitPause:
		event.Pause = hold.Name
	case api.WaitLock:
		event.Lock, event.Holder = hold.Name, hold.Holder
	default:
		event.Total = hold.Name
	}
	m.do(Record{event})
}

// release gives up the call's locks, unless it may have had an effect that nobody knows of yet.
func (m *machine) release() {
	if len(m.Locks) > 0 && (m.State == Ended || !m.Unsettled()) {
		m.do(Release{m.Locks})
		m.Locks = nil
	}
}
