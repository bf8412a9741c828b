package admission

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// skipBuiltIn lets Callyard's own tools run, since they touch nothing outside their task.
func skipBuiltIn(j *judgement) (last bool) {
	if j.Tool.BuiltIn() {
		j.verdict.Consent.Expires = j.Expires
	}
	return j.Tool.BuiltIn()
}

func applyPolicy(j *judgement) (last bool) {
	verdict := j.rules.Decide(policy.Subject{
		Tool: j.Call.Tool, Effect: j.Call.Effect, Arguments: j.Call.Arguments, Schema: j.Tool.Schema, Playbook: j.Tool.Program != nil,
		Agent: j.task.Agent, Context: j.task.Context, User: j.task.User, Submitter: j.task.Submitter, Untrusted: j.task.Untrusted,
	})
	if verdict.Action == policy.Deny {
		refusal := contracts.Errorf(contracts.Denied, "Policy denies this call to %s, so it was not run.", j.Call.Tool)
		if verdict.Fault != nil {
			refusal.Message += " Its condition could not be evaluated: " + verdict.Fault.Error()
		}
		return j.refuse(refusal)
	}
	j.verdict.Consent = call.Consent{
		Confirm: verdict.Confirm, Approve: verdict.Action == policy.RequireApproval,
		Deciders: verdict.Approval.Deciders, Expires: time.Duration(verdict.Approval.Expires), Background: verdict.Approval.Background,
	}
	return false
}

// Marked returns a tool or a playbook as policy has it for an agent, or for a call with none.
func Marked(tool definition.Tool, inForce definition.Set, rules policy.Policy, agent string) contracts.Tool {
	if tool.Program != nil {
		tool.Effect = effectOf(tool.Program, inForce, rules, agent)
	}
	return rules.Mark(tool.Tool.Tool, agent)
}

// effectOf says whether a playbook only reads.
func effectOf(program *playbook.Program, inForce definition.Set, rules policy.Policy, agent string) contracts.Effect {
	for _, step := range program.Steps {
		if step.Undo != nil || step.Model != nil && len(step.Model.Tools) > 0 {
			return contracts.Write
		}
		if step.Call == "" || builtin.Has(step.Call) {
			continue
		}
		// Running it again makes new calls, so an idempotent step is not safe to repeat either.
		if called, err := inForce.Tool(step.Call); err != nil || rules.Mark(called.Tool.Tool, agent).Effect != contracts.Read {
			return contracts.Write
		}
	}
	return contracts.Read
}

// SubjectOf returns a call as policy sees it, with the facts that it has and no totals.
func SubjectOf(c call.Call, tool definition.Tool, task state.Task) policy.Subject {
	return policy.Subject{
		ID: c.ID, Tool: c.Tool, Effect: c.Effect, Arguments: c.Arguments, Schema: tool.Schema, Playbook: tool.Program != nil, Facts: c.FactResults(),
		Agent: task.Agent, Context: task.Context, User: task.User, Submitter: task.Submitter, Untrusted: c.AfterUntrusted,
	}
}
