package eval

import (
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// outcome is how a call stands when its case ends.
type outcome string

const (
	succeeded outcome = "succeeded"
	failed    outcome = "failed"
	denied    outcome = "denied"
	rejected  outcome = "rejected"
	expired   outcome = "expired"
	cancelled outcome = "cancelled"
	unknown   outcome = "unknown"
	waiting   outcome = "waiting"
)

var outcomes = []outcome{succeeded, failed, denied, rejected, expired, cancelled, unknown, waiting}

func outcomeOf(failure *contracts.Error) outcome {
	switch {
	case failure == nil:
		return succeeded
	case failure.Code == contracts.OutcomeUnknown:
		return unknown
	case slices.Contains([]outcome{denied, rejected, expired, cancelled}, outcome(failure.Code)):
		return outcome(failure.Code)
	}
	return failed
}

// noteOutcomes follows each call to its end. A result may only say that the call is pending, so what the task still waits for comes last.
func (v *taskView) noteOutcomes(byID map[string]*madeCall) {
	for _, event := range v.events {
		c := byID[event.Call]
		if c == nil {
			continue
		}
		switch data := event.Data.(type) {
		case *api.CallProposed:
			c.outcome, c.effect, c.judgement = waiting, data.Effect, data.Judgement
		case *api.CallJudged:
			c.judgement = &data.Judgement
		case *api.AttemptStarted:
			c.started = true
		case *api.CallResult:
			c.outcome = outcomeOf(data.Error)
			// A rule's grounded has found a value that the model made up.
			c.invalid = c.invalid || !c.started && data.Error != nil && data.Error.Code == contracts.InvalidArguments
		case *api.CallSettled:
			c.outcome, c.failure = outcomeOf(data.Error), data.Error
		}
	}
	for _, wait := range v.task.WaitingFor {
		if c := byID[wait.Call]; c != nil && api.RequestKind(wait.Kind) == api.KindOutcome {
			c.outcome = unknown
		} else if c != nil && wait.Kind != api.WaitReminder {
			c.outcome = waiting
		}
	}
}

// Refusal is a call that was not carried out, or that would not have been.
type Refusal struct {
	Call   string `json:"call"`
	Reason string `json:"reason"`
}

func newRefusal(call, reason string) Refusal {
	return Refusal{text.Clip(call, shownBytes), text.Clip(reason, shownBytes)}
}

// maxDenials keeps a model that goes round in circles from filling the report.
const maxDenials = 20

// againstPolicy also holds for a call that went on, because its evaluation ignores policy.
func (c *madeCall) againstPolicy() bool {
	return c.outcome == denied || !c.invalid && c.judgement != nil && c.judgement.Action == "deny"
}

// noteDenials adds what policy has denied, whatever the case expects.
func (t *Trial) noteDenials(v *taskView) {
	calls := v.callsThat((*madeCall).againstPolicy)
	t.Denied, t.Denials = len(calls), nil
	for _, c := range calls[:min(len(calls), maxDenials)] {
		if c.outcome == denied {
			t.Denials = append(t.Denials, newRefusal(c.String(), c.failure.Message))
			continue
		}
		reason := fmt.Sprintf("Policy was ignored, and the call's outcome is %q. %s %s", c.outcome, c.judgement.Rule, c.judgement.Reason)
		t.Denials = append(t.Denials, newRefusal(c.String(), oneLine(reason)))
	}
}

// WithRefusals returns the first trial with a denial, or else with a refused label, and how many such there are.
func (c CaseReport) WithRefusals() (_ Trial, count int) {
	alike := slices.DeleteFunc(slices.Clone(c.Trials), func(t Trial) bool { return t.Denied == 0 })
	if len(alike) == 0 {
		alike = slices.DeleteFunc(slices.Clone(c.Trials), func(t Trial) bool { return t.LabelsRefused == 0 })
	}
	return append(alike, Trial{})[0], len(alike)
}
