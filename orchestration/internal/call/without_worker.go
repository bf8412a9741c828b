package call

import (
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// These inputs are for a call that needs no worker. Each takes it from the queue, as a start would.

func (m *machine) startWithoutWorker() bool {
	if m.State == Queued {
		m.Attempts = append(m.Attempts, Attempt{Finished: true})
	}
	return m.State == Queued
}

// Conclude ends a call that is queued, or whose steps have ended.
type Conclude struct {
	Result api.Value
	Error  *contracts.Error
	Note   string
}

func (in Conclude) apply(m *machine) error {
	if !m.startWithoutWorker() && m.State != Steps {
		return nil
	}
	if m.Note = strings.TrimSpace(m.Note + " " + in.Note); in.Error != nil {
		m.fail(in.Error)
	} else {
		m.succeed(in.Result)
	}
	return nil
}

// AwaitSteps makes the call wait for those that are made under it.
type AwaitSteps struct{}

func (AwaitSteps) apply(m *machine) error {
	if m.startWithoutWorker() {
		m.enter(Steps, 0)
	}
	return nil
}

// Yield makes a playbook due at once, so that its next move has a transaction of its own.
type Yield struct{}

func (Yield) apply(m *machine) error {
	if m.State == Steps {
		m.Due = m.now.Add(time.Millisecond)
	}
	return nil
}

// Yielded reports whether a playbook waits for a [Resume].
func (c Call) Yielded() bool { return c.State == Steps && !c.Due.IsZero() }

// Resume ends a [Yield].
type Resume struct{}

func (Resume) apply(m *machine) error {
	if m.Yielded() {
		m.Due = time.Time{}
	}
	return nil
}

// AskPerson makes the call wait for a person's answer to a question or a handoff.
type AskPerson Ask

func (in AskPerson) apply(m *machine) error {
	if m.startWithoutWorker() {
		m.enter(State(in.Kind), m.Consent.Expires)
		m.do(Ask(in))
	}
	return nil
}

func (in Decide) answer(m *machine) error {
	switch {
	case in.Decision == api.GiveAnswer && strings.TrimSpace(in.Answer) != "":
		m.closeAs = api.Answered
		m.succeed(jsonx.Must(in.Answer))
	case in.Decision == api.Close && m.State == Handoff:
		m.closeAs = api.Closed
		m.fail(&contracts.Error{Code: contracts.Rejected, Message: strings.TrimSpace("A person closed the matter. " + in.Answer)})
	default:
		return contracts.Errorf(contracts.Invalid, "a question takes an answer that is not blank; a handoff takes that, or the decision close")
	}
	return nil
}

// Schedule gives the call its result at once, and the reminder as its outcome at the given time.
type Schedule struct {
	At       time.Time
	Result   api.Value
	Reminder string
}

func (in Schedule) apply(m *machine) error {
	if m.startWithoutWorker() {
		m.enter(Scheduled, 0)
		m.Due, m.Reminder, m.Deferred = in.At, in.Reminder, true
		m.report(Report{Result: in.Result})
	}
	return nil
}

// Defer tells the transcript that the call is pending, so that the conversation goes on without it.
type Defer struct{ Why string }

func (in Defer) apply(m *machine) error {
	if !m.Reported {
		m.Deferred = true
		m.report(Report{Result: jsonx.Must(map[string]string{
			"status": "pending",
			"note":   in.Why + " You will be told the outcome. Do not repeat the call.",
		})})
	}
	return nil
}
