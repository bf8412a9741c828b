package lifecycle

import (
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/evaluation"
	"callyard.dev/callyard/orchestration/internal/need"
)

// beginEvaluation checks and stores what an evaluation brings along.
func (c *change) beginEvaluation(in *api.Evaluation) error {
	if err := evaluation.Check(in, *c.task, c.env.Definitions); err != nil {
		return err
	}
	c.out.Canned = &in.Results
	totals, err := evaluation.Totals(in, c.env.Definitions)
	if c.task.Evaluation.Totals = totals; err != nil {
		return err
	}
	own, err := evaluation.Agent(in, *c.task, c.env.Definitions, c.env.Models)
	if own == nil || err != nil {
		return err
	}
	ref, err := c.storeVersion(definition.KindInlineAgent, c.task.Agent, own)
	c.task.Evaluation.Agent = &ref
	return err
}

// cannedExecutor takes the workers' place in an evaluation.
type cannedExecutor struct{}

// takes leaves to the workers only a call that has no canned result and may really run.
func (cannedExecutor) takes(c *change, subject call.Call) (bool, error) {
	own := c.task.Evaluation
	if own == nil {
		return false, nil
	}
	results, err := c.cannedResults()
	if err != nil || evaluation.Match(results, own.Used, subject) >= 0 {
		return true, err
	}
	switch {
	case evaluation.SandboxOf(*own, subject) != "":
		return false, nil
	case !evaluation.MayReallyRun(*own, subject):
		return true, nil
	case subject.Purpose != "":
		return false, nil
	}
	// Consent and safeguards were only played, also those of a playbook which the call is part of.
	above, err := c.callsAbove(subject)
	for _, played := range append(above, subject) {
		guarded := false
		if err == nil && subject.Effect != contracts.Read {
			guarded, err = c.isGuarded(played)
		}
		if guarded || played.Consent.Needed() || err != nil {
			return true, err
		}
	}
	return false, nil
}

// isGuarded reports whether a call rests on a total or a lock, which an evaluation does not touch, or on a fact, which it may have made up.
func (c *change) isGuarded(subject call.Call) (bool, error) {
	rules, judged, err := c.policyFor(subject)
	locks, _ := rules.Locks(judged) // admission has refused a call whose lock has no name
	return len(locks) > 0 || len(subject.Facts) > 0 || admission.ReadsOrMovesTotal(subject, *c.task, c.env.Definitions), err
}

func (cannedExecutor) execute(c *change, subject call.Call) ([]call.Input, error) {
	results, err := c.cannedResults()
	if err != nil {
		return nil, err
	}
	own := c.task.Evaluation
	index := evaluation.Match(results, own.Used, subject)
	if index < 0 {
		return nil, contracts.Errorf(contracts.NoCannedResult,
			"The call was not run: this is an evaluation, and it has no result for this call to %s.", subject.Tool)
	}
	if !slices.Contains(own.Used, index) {
		own.Used = append(own.Used, index)
	}
	return evaluation.Attempt(results[index], subject), nil
}

// cannedResults are in the record, since an evaluation makes no call in the change that begins it. One with no model does, and has none.
func (c *change) cannedResults() ([]api.CannedResult, error) {
	if c.task.Agent == "" {
		return nil, nil
	}
	return need.Get(&c.asker, need.CannedResults{})
}

// stopAtCalls completes an evaluation that only wants to know which calls the model chooses.
func (c *change) stopAtCalls(under string, proposals []admission.Proposal) error {
	refused := slices.ContainsFunc(proposals, func(p admission.Proposal) bool { return p.Refusal != nil })
	if own := c.task.EvaluationOrZero(); !own.Bare && (!own.StopAtCalls || under != "" || refused) {
		return nil
	}
	err := c.stopWork(api.Completed)
	c.complete(nil)
	return err
}
