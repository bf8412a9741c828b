package task

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// excerptBytes is the most of a result that an event holds and a model reads at once.
const excerptBytes = 32 << 10

// apply gives a call one input, carries out the effects, and stores the new state.
func (c *change) apply(before call.Call, input call.Input) (call.Call, error) {
	after, effects, err := call.Step(before, input, c.Now)
	if err != nil || len(effects) == 0 && after.Lease.Equal(before.Lease) {
		return after, err
	}
	for _, effect := range effects {
		if err := c.carryOut(&after, effect); err != nil {
			return after, err
		}
	}
	c.SaveCall(after)
	return after, nil
}

func (c *change) carryOut(subject *call.Call, effect call.Effect) error {
	switch effect := effect.(type) {
	case call.Record:
		c.recordOf(subject, effect.Data)
	case call.Dispatch:
		if own, ok := builtIns[subject.Tool]; ok {
			return c.runBuiltIn(subject, own)
		}
		c.Deliver(record.OfferOf(*subject, c.Now))
	case call.Ask:
		c.openRequest(subject, effect)
	case call.Close:
		return c.closeRequest(subject, effect.Status)
	case call.Report:
		c.report(subject, effect)
	}
	return nil
}

func (c *change) recordOf(subject *call.Call, data api.EventData) {
	c.Append(api.Event{Call: subject.ID, Parent: subject.Parent, Data: data})
}

func (c *change) report(subject *call.Call, report call.Report) {
	report.Result = jsonx.Shallow(report.Result)
	result := api.CallResult{Tool: subject.Tool, Result: report.Result, Error: report.Error, Note: subject.Note}
	c.Task.Untrusted = c.Task.Untrusted || subject.Untrusted && len(subject.Attempts) > 0
	_, alreadyBounded := builtIns[subject.Tool]
	if whole := api.Text(report.Result); len(whole) > excerptBytes && !alreadyBounded {
		c.SaveResult(subject.ID, report.Result)
		result.Result, result.Size = jsonx.Must(text.Head(whole, excerptBytes)), len(whole)
		c.Task.HasExcerpt = true
	} else if report.Late && report.Error == nil {
		c.SaveResult(subject.ID, report.Result)
	}
	if report.Late {
		c.recordOf(subject, (*api.CallSettled)(&result))
		return
	}
	c.recordOf(subject, &result)
	if subject.Proposal != "" && result.Error != nil {
		c.countFailure(subject.Proposal, subject.Tool+": "+result.Error.Message)
	} else {
		delete(c.Task.Turn.Failures, subject.Proposal)
	}
	if c.Task.Agent == "" && subject.Parent == "" && !c.Task.Turn.Status.Ended() {
		c.endDirect(subject, result)
	}
}

// endDirect ends a task that was one call with no model.
func (c *change) endDirect(subject *call.Call, result api.CallResult) {
	if result.Error != nil {
		c.fail(result.Error)
		return
	}
	if result.Size > 0 {
		c.Task.Turn.OutputOf = subject.ID
	}
	c.complete(result.Result)
}

// applyToOpen gives one input to each of the task's open calls.
func (c *change) applyToOpen(input call.Input) error {
	open, err := c.OpenCalls(c.Context(), c.Task.ID)
	if err != nil {
		return err
	}
	for _, subject := range open {
		if _, err := c.apply(subject, input); err != nil {
			return err
		}
	}
	return nil
}
