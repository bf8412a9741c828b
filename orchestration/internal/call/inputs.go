package call

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Decide is the decision that closes the open request.
type Decide api.Decision

func (in Decide) apply(m *machine) error {
	if in.Result != nil && in.Decision != api.SettleSucceeded {
		return contracts.Errorf(contracts.Invalid, "a result goes with the decision succeeded only")
	}
	if in.Answer != "" && m.State != Question && m.State != Handoff && !m.ToolAsks() {
		return contracts.Errorf(contracts.Invalid, "only a question or a handoff takes an answer")
	}
	if m.expired() {
		return contracts.Errorf(contracts.RequestClosed, "the request is closed: it has expired")
	}
	switch {
	case !m.waitsForPerson():
		return contracts.Errorf(contracts.RequestClosed, "the call waits for no decision")
	case m.ToolAsks():
		return in.answerTool(m)
	case m.State == Question || m.State == Handoff:
		return in.answer(m)
	case m.State == Connection:
		return in.connection(m)
	case m.State == Unknown:
		return in.outcome(m)
	default:
		return in.approval(m)
	}
}

func (in Decide) approval(m *machine) error {
	switch in.Decision {
	case api.Approve:
		m.takeConsent()
	case api.Reject:
		m.closeAs = api.Rejected
		m.giveUp(in.because(contracts.Rejected, "A person rejected this call, so it did not run. Do not try it again unless the user asks."))
	default:
		return contracts.Errorf(contracts.Invalid, "this request takes approve or reject")
	}
	return nil
}

func (in Decide) outcome(m *machine) error {
	m.closeAs = api.Settled
	switch in.Decision {
	case api.SettleSucceeded:
		if in.Result == nil {
			in.Result = jsonx.Must("A person confirmed that the call succeeded.")
		}
		m.succeed(in.Result)
	case api.SettleFailed:
		m.fail(in.because(contracts.ToolError, "A person confirmed that the call failed."))
	case api.SettleRetry:
		if m.Cancelled {
			return contracts.Errorf(contracts.Conflict, "the call was cancelled and will not start again; settle it as succeeded or failed")
		}
		if !m.Lease.IsZero() {
			return contracts.Errorf(contracts.StillRunning, "a worker is still running this call; wait for its result, or stop that worker")
		}
		m.UncountedAttempts, m.Dialogue = len(m.Attempts), Dialogue{}
		m.review()
	default:
		return contracts.Errorf(contracts.Invalid, "an outcome takes succeeded, failed or retry")
	}
	return nil
}

func (in Decide) because(code contracts.Code, message string) *contracts.Error {
	if in.Comment != "" {
		message += " Their comment: " + in.Comment
	}
	return &contracts.Error{Code: code, Message: message}
}

// Tick tells the call the time.
type Tick struct {
	// HealthySince is since when workers could reach the record without a break.
	// It is zero during an outage.
	HealthySince time.Time
}

func (in Tick) apply(m *machine) error {
	if in.lapsed(m.Lease.Add(-contracts.Lease), m.Lease, m.now) {
		m.Lease = time.Time{}
		if m.State == Running {
			m.abandon(contracts.Errorf(contracts.WorkerLost, "The worker stopped answering while it ran the call."))
		}
	}
	switch {
	case m.State == Scheduled && m.isDue():
		m.succeed(jsonx.Must(m.Reminder))
	case m.expired() && m.ToolAsks():
		m.expireQuestion()
	case m.expired() && (m.State == Question || m.State == Handoff):
		m.closeAs = api.Expired
		m.fail(contracts.Errorf(contracts.Expired, "Nobody answered within %s, so the request expired.", m.Due.Sub(m.Since)))
	case m.expired() && m.State == Connection:
		m.expireConnection()
	case m.expired():
		m.closeAs = api.Expired
		m.giveUp(contracts.Errorf(contracts.Expired,
			"Nobody decided within %s, so the request expired and the call was rejected. It did not run.", m.Due.Sub(m.Since)))
	case m.WaitsForClient() && m.isDue():
		m.expireForClient()
	case m.State == Backoff && m.isDue():
		m.Delay = 0
		m.review()
	case m.State == Accepted && m.isDue():
		m.pollOrExpire()
	case m.Verifying() && m.isDue():
		m.lookUpOutcome()
	case m.State == Held && m.isDue():
		m.giveUp(contracts.Errorf(contracts.QueueTimeout, "Another call held the lock for over %s, so this one was not run.", m.Due.Sub(m.Since)))
	case m.State == Running && in.lapsed(m.Since, m.Due, m.now):
		m.abandon(contracts.Errorf(contracts.Timeout, "The call timed out after %s.", m.Timeout.Duration()))
	case m.State == Queued && in.lapsed(m.Since, m.Due, m.now):
		m.giveUp(contracts.Errorf(contracts.QueueTimeout,
			"No worker took attempt %d within %s, so it was not run.", m.NextAttempt(), m.QueueTimeout.Duration()))
	}
	return nil
}

func (m *machine) isDue() bool { return !m.Due.IsZero() && !m.now.Before(m.Due) }

func (m *machine) expired() bool { return m.waitsForPerson() && m.isDue() }

// lapsed reports whether a period in which a worker had to speak is over. If
// an outage fell into it, the worker first gets a whole lease to be heard.
func (in Tick) lapsed(start, end, now time.Time) bool {
	if end.IsZero() || now.Before(end) || in.HealthySince.IsZero() {
		return false
	}
	return !start.Before(in.HealthySince) || now.Sub(in.HealthySince) >= contracts.Lease
}

// ToolRetired ends a call that waits to start, because its tool is gone.
type ToolRetired struct{}

func (ToolRetired) apply(m *machine) error {
	if m.State.WaitsToStart() {
		m.giveUp(contracts.Errorf(contracts.UnknownTool, "The tool %s has been retired, so attempt %d was not run.", m.Tool, m.NextAttempt()))
	}
	return nil
}
