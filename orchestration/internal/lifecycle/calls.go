package lifecycle

import (
	"cmp"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// Call begins a task that is one call with no model.
type Call struct{ Proposal admission.Proposal }

func (in Call) apply(c *change) error {
	c.task.Turn = state.Turn{Status: api.Running, Trace: c.env.Trace}
	c.signal.Name = delivery.SignalMessage
	return c.admit(in.Proposal)
}

// admit is the one way into execution. A call that is refused gets its result at once.
func (c *change) admit(p admission.Proposal) error {
	p.Call.Task = c.task.ID
	// A playbook's step has the playbook's trace already. Any other call goes under the conversation that has made it.
	p.Call.Span, p.Call.Trace = c.env.BeginSpan(cmp.Or(p.Call.Trace, c.task.TraceUnder(p.Call.Parent)), c.env.Now)
	proposed, verdict, err := admission.Judge(p, *c.task, view{c})
	if err != nil {
		return err
	}
	c.addCall(proposed)
	_, err = c.step(proposed, verdict)
	return err
}

// step gives a call one input, and carries out the effects.
func (c *change) step(before call.Call, input call.Input) (call.Call, error) {
	after, effects, err := call.Step(before, input, c.env.Now)
	if err != nil || len(effects) == 0 && !after.Differs(before) {
		return after, err
	}
	if after.State != before.State || !after.Since.Equal(before.Since) {
		c.out.Transitions = append(c.out.Transitions, Transition{before, after, effects})
	}
	if err := c.updateTotals(before, after); err != nil {
		return after, err
	}
	for _, effect := range effects {
		if err := c.carryOut(&after, effect); err != nil {
			return after, err
		}
	}
	c.saveCall(after)
	if after.State == call.Ended && after.Cancelled && after.Parent != "" {
		c.afterwards(func() error { return c.releaseAbove(after) })
	}
	return after, nil
}

func (c *change) stepByID(id string, input call.Input) error {
	subject, err := c.call(id)
	if err == nil {
		_, err = c.step(subject, input)
	}
	return err
}

func (c *change) carryOut(subject *call.Call, effect call.Effect) error {
	switch effect := effect.(type) {
	case call.Record:
		c.recordAbout(subject, effect.Data)
	case call.Dispatch:
		return c.execute(subject)
	case call.Review:
		return c.judgeAgain(subject, false)
	case call.LookUp:
		id := subject.ID
		c.afterwards(func() error { return c.lookUp(id, effect.Purpose) })
	case call.DropLookUps:
		c.dropLookUps(subject.ID)
	case call.Release:
		return c.release(subject, effect.Locks)
	case call.Ask:
		return c.ask(subject, effect)
	case call.Close:
		return c.closeRequest(subject, effect.Status)
	case call.Report:
		c.report(subject, effect)
	}
	return nil
}

// report records a call's result, and gives it to whoever made the call.
func (c *change) report(subject *call.Call, report call.Report) {
	report.Result = jsonx.Shallow(report.Result)
	result := c.keepResult(subject, report)
	if subject.Purpose != "" {
		c.recordAbout(subject, result)
		lookUp := *subject
		c.afterwards(func() error { return c.finishLookUp(lookUp, report) })
		return
	}
	c.task.Untrusted = c.task.Untrusted || subject.Untrusted && len(subject.Attempts) > 0
	if report.Late {
		// Whoever made the call has moved on, so this is for the task's own conversation.
		seq := c.appendEvent(api.Event{Call: subject.ID, Data: (*api.CallSettled)(result)})
		if subject.Deferred && !subject.Cancelled && c.task.Agent != "" {
			c.beginTurn(seq, subject.Trace)
		}
		return
	}
	c.recordAbout(subject, result)
	conversation := c.task.ConversationUnder(subject.Parent)
	switch {
	case subject.Step != "":
		step := *subject
		c.afterwards(func() error { return c.finishStep(step, report) })
	case subject.Fingerprint == "":
		c.endDirectCall(subject, result)
	case conversation == nil:
	case result.Error != nil:
		round.CountFailure(c.task, subject.Parent, subject.Fingerprint, subject.Tool+": "+result.Error.Message)
	default:
		delete(conversation.Failures, subject.Fingerprint)
	}
}

// keepResult returns what the event holds of a result, and keeps the whole where no call.result event has that.
func (c *change) keepResult(subject *call.Call, report call.Report) *api.CallResult {
	result := &api.CallResult{Tool: subject.Tool, Result: report.Result, Error: report.Error, Note: subject.Note}
	if whole := api.Text(report.Result); len(whole) > transcript.ExcerptBytes && subject.Tool != toolnames.ReadResult {
		c.saveResult(subject.ID, report.Result)
		result.Result, result.Size = jsonx.Must(text.Head(whole, transcript.ExcerptBytes)), len(whole)
		c.task.HasExcerpt = c.task.HasExcerpt || subject.Purpose == ""
	} else if report.Late && report.Error == nil {
		c.saveResult(subject.ID, report.Result)
	}
	return result
}

// endDirectCall ends a task that was one call with no model.
func (c *change) endDirectCall(subject *call.Call, result *api.CallResult) {
	switch {
	case c.task.Turn.Status.Ended():
	case result.Error != nil:
		c.fail(result.Error)
	default:
		if result.Size > 0 {
			c.task.Turn.OutputOf = subject.ID
		}
		c.complete(result.Result)
	}
}
