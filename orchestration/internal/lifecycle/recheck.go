package lifecycle

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
)

// Recheck tells a task that something has changed which its calls may wait for: the policy, a pause, a lock, a total or a token.
type Recheck struct{}

func (Recheck) apply(c *change) error {
	for _, open := range c.openCalls() {
		if err := c.recheck(open.ID); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) recheck(id string) error {
	subject, err := c.call(id)
	if err != nil || !subject.State.WaitsToStart() {
		return err
	}
	if err := c.stopIfDenied(&subject); err != nil {
		return err
	}
	if subject.State == call.Connection {
		return c.goOnIfConnected(subject)
	}
	// A paused call must not keep its lock for a look-up that is paused too.
	blocksOthers := subject.State == call.LookingUp && len(subject.Locks) > 0 && c.pauseOf(subject) != nil
	// Any other wait goes on, and the call is judged in full at its end.
	if subject.State == call.Queued || subject.State == call.Held || blocksOthers {
		return c.judgeAgain(&subject, false)
	}
	return nil
}

// stopIfDenied ends a call that new policies deny, so that nobody votes on it in vain.
func (c *change) stopIfDenied(subject *call.Call) error {
	rules, err := c.env.Definitions.Policy()
	if err != nil || subject.Judgement != nil && subject.Judgement.PolicyVersion == rules.Version {
		return err
	}
	tool, err := c.toolOf(*subject)
	if err != nil {
		return err
	}
	verdict, err := admission.JudgeAsItIs(*subject, tool, *c.task, view{c})
	if err == nil && verdict.Refusal != nil {
		*subject, err = c.step(*subject, call.Readmit(verdict))
	}
	return err
}

// judgeAgain takes a call that has yet to start through admission once more.
func (c *change) judgeAgain(subject *call.Call, starting bool) error {
	tool, err := c.toolOf(*subject)
	if err != nil {
		return err
	}
	verdict, err := admission.JudgeAgain(*subject, tool, *c.task, view{c}, starting)
	if err == nil {
		*subject, err = c.step(*subject, verdict)
	}
	return err
}

// policyFor returns the rules in force, and a call as they see it.
func (c *change) policyFor(subject call.Call) (policy.Policy, policy.Subject, error) {
	rules, rulesErr := c.env.Definitions.Policy()
	tool, err := c.toolOf(subject)
	return rules, admission.SubjectOf(subject, tool, *c.task), cmp.Or(rulesErr, err)
}

// pauseOf returns a pause that holds the call: one of its own tool, or of a playbook or an agent that it is part of.
func (c *change) pauseOf(subject call.Call) *api.Pause {
	if len(c.env.Definitions.Pauses(c.task.Tenant)) == 0 || !c.reallyRuns(subject) {
		return nil
	}
	tools, agents := []string{subject.Tool}, []string{c.task.AgentOf(subject)}
	for _, ancestor := range c.ancestors(subject) {
		if ancestor.State == call.Steps {
			tools, agents = append(tools, ancestor.Tool), append(agents, c.task.AgentOf(ancestor))
		}
	}
	for _, agent := range slices.Compact(agents) {
		if pause := c.env.Definitions.PauseOf(c.task.Tenant, agent, tools...); pause != nil {
			return pause
		}
	}
	return nil
}

// reallyRuns is false for a call that an evaluation only plays, so that a paused agent can still be tested.
func (c *change) reallyRuns(subject call.Call) bool {
	if c.task.Evaluation == nil {
		return true
	}
	chosen, err := c.executorFor(subject)
	return err == nil && chosen == workerExecutor{}
}

func (v view) Pause(of call.Call) *api.Pause { return v.c.pauseOf(of) }
