package lifecycle

import (
	"errors"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/evaluation"
)

// Policy's look-ups are calls under the one that they are for, so they are on the record, and are retried as any read is.

// maxSaidBytes bounds what an outcome request quotes of a look-up.
const maxSaidBytes = 2000

// lookUp makes one, unless its call has moved on within this change.
func (c *change) lookUp(id, purpose string) error {
	parent, err := c.call(id)
	if err != nil {
		return err
	}
	if purpose == call.ForPoll && parent.Later.Polling {
		return c.admitLookUp(parent, purpose, parent.Later.Poll)
	}
	if name, isFact := strings.CutPrefix(purpose, call.ForFact); isFact && parent.State == call.LookingUp {
		return c.admitLookUp(parent, purpose, parent.Facts[name].LookUp)
	} else if purpose != call.ForVerify || !parent.Verifying() {
		return nil
	}
	rules, subject, err := c.policyFor(parent)
	if err != nil {
		return err
	}
	verifier := rules.Verifier(parent.Tool, c.task.AgentOf(parent))
	if verifier == nil {
		return c.stepByID(id, verifyRemoved)
	}
	wanted, err := verifier.LookUp(subject)
	if err != nil {
		return c.stepByID(id, call.Verified{Outcome: contracts.Unknown, Last: true, Said: "It could not be looked up: " + err.Error()})
	}
	return c.admitLookUp(parent, purpose, wanted)
}

var verifyRemoved = call.Verified{Outcome: contracts.Unknown, Last: true, Said: "The rule that looked it up has been removed."}

func (c *change) admitLookUp(parent call.Call, purpose string, wanted policy.LookUp) error {
	id := c.env.NewID("call")
	p := admission.Proposal{Call: call.Call{ID: id, Tool: wanted.Tool, State: call.Proposed}}
	tool, err := c.toolNamed(wanted.Tool)
	if err == nil {
		p = admission.Proposer{Task: *c.task}.Propose(id, tool, wanted.Arguments)
	} else if !errors.As(err, &p.Refusal) {
		return err
	}
	p.Call.Parent, p.Call.Purpose, p.Call.Trace, p.Call.Sensitive = parent.ID, purpose, parent.Trace, parent.Sensitive
	return c.admit(p)
}

func (c *change) dropLookUps(parent string) {
	for _, open := range c.openCalls() {
		if open.Parent == parent && open.Purpose != "" {
			c.afterwards(func() error { return c.stepByID(open.ID, call.Drop{}) })
		}
	}
}

// finishLookUp gives a call what its look-up has found.
func (c *change) finishLookUp(lookUp call.Call, report call.Report) error {
	parent, err := c.call(lookUp.Parent)
	if err == nil && lookUp.Purpose == call.ForPoll {
		return c.finishPoll(parent, lookUp, report)
	} else if err != nil || parent.State != call.LookingUp && !parent.Verifying() {
		return err
	}
	name, isFact := strings.CutPrefix(lookUp.Purpose, call.ForFact)
	if !isFact {
		return c.finishVerifying(parent, lookUp, report)
	}
	// The model reads the error, though not the result.
	c.task.Untrusted = c.task.Untrusted || lookUp.Untrusted && report.Error != nil && len(lookUp.Attempts) > 0
	if report.Error != nil && c.task.EvaluationOrZero().IgnorePolicy {
		report.Result, report.Error = api.Value("null"), nil // a rule that reads it denies the call, which goes on
	}
	_, err = c.step(parent, call.FactFound{Name: name, Call: lookUp.ID, Result: report.Result, Error: report.Error})
	return err
}

// beginVerifying takes the place of an outcome request, if a rule says how to look the outcome up. After a cancel no call may start.
func (c *change) beginVerifying(subject *call.Call, ask call.Ask) (begun bool, err error) {
	if ask.Kind != api.KindOutcome || ask.Verified || subject.Cancelled {
		return false, nil
	}
	rules, err := c.env.Definitions.Policy()
	verifier := rules.Verifier(subject.Tool, c.task.AgentOf(*subject))
	if verifier == nil {
		return false, err
	}
	verify := call.Verify{Reason: ask.Reason, After: verifier.After()}
	if evaluation.IsPlayed(c.task, *subject, ask.Kind) {
		verify.After = 0 // a canned effect takes no time to show
	}
	*subject, err = c.step(*subject, verify)
	return true, err
}

func (c *change) finishVerifying(parent, lookUp call.Call, report call.Report) error {
	rules, subject, err := c.policyFor(parent)
	if err != nil {
		return err
	}
	found := call.Verified{Call: lookUp.ID, Outcome: contracts.Unknown, Result: report.Result, Said: saidBy(lookUp, report)}
	switch verifier := rules.Verifier(parent.Tool, c.task.AgentOf(parent)); {
	case verifier == nil:
		found = verifyRemoved
	case report.Error != nil:
		found.Last = len(lookUp.Attempts) == 0 || userWouldNotConnect(lookUp, report.Error)
	default:
		if found.Outcome, err = verifier.Outcome(subject, report.Result); err != nil {
			found.Said += " The rule could not read that: " + err.Error()
		}
	}
	c.task.Untrusted = c.task.Untrusted || lookUp.Untrusted && found.Outcome == contracts.Succeeded
	_, err = c.step(parent, found)
	return err
}
