package call

import (
	"strings"

	"callyard.dev/callyard/contracts"
)

// Cancel is the cancellation of the call's task.
type Cancel struct {
	// Progress says what a playbook has done so far.
	Progress string
}

func (in Cancel) apply(m *machine) error {
	if m.State == Ended || m.Cancelled {
		return nil
	}
	m.Cancelled = true
	switch m.State {
	case Running:
		m.abandon(contracts.Errorf(contracts.Cancelled, "The task was cancelled while the call ran."))
	case WithClient:
		m.abandonClient()
	case Accepted:
		m.cancelAccepted()
	case Asking:
		m.giveUp(errCancelledAsking)
	case Scheduled:
		m.fail(contracts.Errorf(contracts.Cancelled, "The reminder was cancelled."))
	case Question, Handoff, Steps:
		m.fail(&contracts.Error{Code: contracts.Cancelled, Message: strings.TrimSpace("The task was cancelled before this call ended. " + in.Progress)})
	default:
		message := "The task was cancelled, and the call was not run."
		if m.inDoubt() {
			message = "The task was cancelled, and the outcome of an earlier attempt is not known."
		}
		m.giveUp(&contracts.Error{Code: contracts.Cancelled, Message: message})
	}
	if m.Verifying() {
		m.askForOutcome("The task was cancelled before a look-up could settle it.")
	}
	if m.State == Unknown {
		m.report(Report{Error: contracts.Errorf(contracts.OutcomeUnknown,
			"The task was cancelled after this call had started. It may have taken effect, and a person will check. Do not repeat it.")})
	}
	return nil
}

// cancelAccepted goes on waiting, since the work goes on too. But no poll may start after a cancel.
func (m *machine) cancelAccepted() {
	if m.Callback.PollEvery > 0 {
		m.giveUp(errCannotPoll)
		return
	}
	m.report(Report{Error: contracts.Errorf(contracts.OutcomeUnknown,
		"The task was cancelled after this call had been accepted. It may still take effect, and its outcome will be recorded. Do not repeat it.")})
}

// Drop ends a look-up whose result is no longer needed.
type Drop struct{}

func (Drop) apply(m *machine) error {
	cause := contracts.Errorf(contracts.Cancelled, "The look-up was no longer needed.")
	if m.State == Running {
		m.endAttempt(len(m.Attempts), contracts.Unknown, cause, "")
	}
	if m.State != Ended {
		m.fail(cause)
	}
	return nil
}
