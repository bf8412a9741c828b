package call

import (
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
)

// Consent says who must agree before a call runs. Its Deciders also settle the call's outcome.
type Consent struct {
	Confirm bool `json:"confirm,omitempty"`
	Approve bool `json:"approve,omitempty"`
	api.Deciders
	Expires time.Duration `json:"expires,omitempty"`
	// Remind is how long before a request expires its reminder goes out.
	Remind     time.Duration `json:"remind,omitempty"`
	Escalation Escalation    `json:"escalation,omitzero"`
	// Background lets the conversation go on while the call waits for its approval.
	Background bool `json:"background,omitempty"`
	// SlackChannel is where its request for approval also appears.
	SlackChannel string `json:"slack_channel,omitempty"`
	// Reason is why, if the rule says or if that is not the ordinary policy.
	Reason string `json:"reason,omitempty"`
}

// Needed reports whether anybody is asked.
func (c Consent) Needed() bool { return c.Approve || c.Confirm }

// countsFor reports whether whoever may vote on this demand may also vote on the other.
func (c Consent) countsFor(other Consent) bool {
	sameRoles := other.Role == c.Role && (!c.Escalation.Reached || c.escalatedUnder(other))
	return (other.Role == "" || sameRoles) && (c.NotSubmitter || !other.NotSubmitter)
}

// covers reports whether meeting this demand for approval meets the other.
func (c Consent) covers(other Consent) bool {
	return !other.Approve || c.Approve && c.countsFor(other) && max(c.Quorum, 1) >= other.Quorum
}

// Given is how much of a call's [Consent] people have given.
type Given struct {
	Confirmed bool `json:"confirmed,omitempty"`
	Approved  bool `json:"approved,omitempty"`
	// Request is the last one that they agreed to, and Facts are those that it showed.
	Request string               `json:"request,omitempty"`
	Facts   map[string]api.Value `json:"facts,omitempty"`
	// Changes have made earlier votes lapse. They are shown until everybody has agreed again.
	Changes []api.FactChange `json:"changes,omitempty"`
}

func (m *machine) takeConsent() {
	m.closeAs, m.Given.Request, m.Given.Facts = api.Approved, m.Request, m.FactResults()
	if m.State == Confirmation {
		m.Given.Confirmed = true
	} else {
		m.Given.Approved, m.Given.Changes = true, nil
	}
	m.review()
}

// NeedsConsent reports whether a verdict would have somebody asked.
func (c Call) NeedsConsent(v Verdict) bool {
	m := machine{Call: c.Upgraded()}
	return m.demand(v).Kind != ""
}

// seekConsent asks the user first and then the approvers. It returns false once nobody is left to ask.
func (m *machine) seekConsent(v Verdict) (asked bool) {
	if v.Judgement == nil && v.Hold.Kind != "" {
		return false // nobody is asked before policy has spoken
	}
	ask := m.demand(v)
	if ask.Kind == "" {
		return false
	}
	m.release()
	m.enter(State(ask.Kind), m.Consent.Expires)
	m.do(ask)
	return true
}

// demand adds a verdict to what has been demanded before, and returns the next thing to ask. A demand is never taken back.
func (m *machine) demand(v Verdict) (ask Ask) {
	before, why := m.Consent, ""
	switch {
	case len(v.Changes) > 0:
		ask.Replaces, why = m.Given.Request, whatChanged(v.Changes)
		m.Given = Given{Changes: v.Changes}
	case m.Given.Approved && !before.covers(v.Consent):
		ask.Replaces, ask.KeepVotes, why = m.Given.Request, before.countsFor(v.Consent), "Policy now asks for more than was approved."
		m.Given.Approved, before.Approve = false, false
	}
	if !m.Given.Approved && v.Consent.covers(before) {
		m.Consent = v.Consent.Replacing(before)
	}
	m.Consent.Confirm = before.Confirm || v.Consent.Confirm
	// An editor's vote may wait for a confirmation, and lapses as one that has been counted would.
	if m.Edit != nil && (len(v.Changes) > 0 || !before.countsFor(m.Consent)) {
		m.Edit = new(*m.Edit)
		m.Edit.Counts = false
	}
	switch {
	case m.Consent.Confirm && !m.Given.Confirmed:
		ask.Kind, ask.KeepVotes = api.KindConfirmation, false
		if !m.Consent.Approve {
			why += " " + m.Consent.Reason
		}
	case m.Consent.Approve && !m.Given.Approved:
		ask.Kind, why = api.KindApproval, why+" "+m.Consent.Reason
	}
	ask.Reason = strings.TrimSpace(why)
	return ask
}

func whatChanged(changes []api.FactChange) string {
	members := make([]string, len(changes))
	for i, change := range changes {
		members[i] = change.Fact + "." + change.Member
	}
	return "The earlier votes have lapsed, because this has changed since: " + strings.Join(members, ", ") + "."
}

// Upgraded fills in, for a call that an earlier release has admitted, what follows from its state.
func (c Call) Upgraded() Call {
	if c.Judgement != nil || c.Purpose != "" || !slices.Contains([]State{Confirmation, Approval, Queued, Running, Backoff, Steps, Unknown}, c.State) {
		return c
	}
	c.Judgement, c.Repeats = &api.Judgement{Action: string(policy.Allow)}, c.Consent.Reason
	if c.Consent.Approve {
		c.Judgement.Action = string(policy.RequireApproval)
	}
	c.Given.Confirmed = c.Consent.Confirm && c.State != Confirmation
	c.Given.Approved = c.Consent.Approve && c.State != Confirmation && c.State != Approval
	return c
}
