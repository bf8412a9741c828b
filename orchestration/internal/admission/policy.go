package admission

import (
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// skipCallyardsOwn spares the rules a built-in tool, which touches nothing outside its task, and a look-up that they have asked for themselves.
func skipCallyardsOwn(j *judgement) (last bool) {
	switch {
	case j.Call.Purpose != "" && j.Call.Effect != contracts.Read:
		return j.refuse(contracts.Errorf(contracts.Denied, "Only a read tool can look something up, and the effect of %s is %s.", j.Call.Tool, j.Call.Effect))
	case j.Call.Purpose == "" && !j.Tool.BuiltIn():
		return false
	}
	j.verdict.Consent = j.Call.Consent
	if !checkConnection(j) && !awaitConnection(j) {
		awaitResume(j)
	}
	return true
}

// denyEarly spares a call that is denied anyway the wait for its lock and its facts.
func denyEarly(j *judgement) (last bool) {
	bare := j.subject
	bare.Facts = nil // those that it has may be old
	return j.denyEarlyAs(bare)
}

// denyByKnownFacts spares it the rest of its facts, which may make no sense for such a call.
func denyByKnownFacts(j *judgement) (last bool) { return j.denyEarlyAs(j.subject) }

func (j *judgement) denyEarlyAs(subject policy.Subject) (last bool) {
	if verdict, decided := j.rules.DecideEarly(subject); decided {
		j.early = &verdict
		return verdict.Action == policy.Deny && applyPolicy(j)
	}
	return false
}

func applyPolicy(j *judgement) (last bool) {
	verdict := j.early
	if verdict == nil {
		verdict = new(j.rules.Decide(j.subject))
	}
	j.verdict.TotalVersions = j.totalVersions
	j.verdict.Judgement = &api.Judgement{
		Action: string(verdict.Action), Rule: verdict.Rule, PolicyVersion: j.rules.Version, Reason: verdict.Reason, Totals: asNumbers(j.subject.Totals),
	}
	if verdict.Ungrounded != nil {
		return j.refuse(ungrounded(*verdict))
	}
	if verdict.Action == policy.Deny {
		refusal := contracts.Errorf(contracts.Denied, "Policy denies this call to %s, so it was not run.", j.Call.Tool)
		if verdict.Fault != nil {
			verdict.Reason = "Its condition could not be evaluated: " + verdict.Fault.Error()
		}
		refusal.Message = strings.TrimSpace(refusal.Message + " " + verdict.Reason)
		return j.refuse(refusal)
	}
	consent := call.Consent{
		Confirm: verdict.Confirm, Approve: verdict.Action == policy.RequireApproval,
		Deciders: verdict.Approval.Deciders, Expires: time.Duration(verdict.Approval.Expires), Background: verdict.Approval.Background,
		Remind: time.Duration(verdict.Approval.Remind), SlackChannel: verdict.Approval.SlackChannel,
	}
	if escalate := verdict.Approval.Escalate; escalate != nil {
		consent.Escalation = call.Escalation{Role: escalate.Role, After: time.Duration(escalate.After)}
	}
	if consent.Needed() {
		consent.Reason = verdict.Reason
	}
	if j.Call.Repeats != "" {
		consent.Approve, consent.Reason = true, strings.TrimSpace(j.Call.Repeats+" "+consent.Reason)
	}
	j.verdict.Consent, j.verdict.Changes = consent, j.rules.Changes(j.subject, j.Call.Given.Facts)
	return false
}

// seekConsent keeps a call that people must vote on from taking a lock.
func seekConsent(j *judgement) (last bool) { return j.Call.NeedsConsent(j.verdict) }

// Marked returns a tool or a playbook as policy has it for an agent, or for a call with none.
func Marked(tool definition.Tool, inForce definition.Set, rules policy.Policy, agent string) contracts.Tool {
	if tool.Program != nil {
		tool.Effect = effectOf(tool.Program, inForce, rules, agent, 1)
	}
	return rules.Mark(tool.Tool.Tool, agent)
}

// effectOf says whether a playbook only reads.
func effectOf(program *playbook.Program, inForce definition.Set, rules policy.Policy, agent string, depth int) contracts.Effect {
	for _, step := range program.Steps {
		if step.Undo != nil || step.Model != nil && len(step.Model.Tools) > 0 {
			return contracts.Write
		}
		if step.Call == "" || builtin.Has(step.Call) {
			continue
		}
		called, err := inForce.ToolOrPlaybook(step.Call)
		if called.Program != nil {
			if called.Effect = contracts.Write; depth < toolnames.MaxDepth {
				called.Effect = effectOf(called.Program, inForce, rules, agent, depth+1)
			}
		}
		// Running it again makes new calls, so an idempotent step is not safe to repeat either.
		if err != nil || rules.Mark(called.Tool.Tool, agent).Effect != contracts.Read {
			return contracts.Write
		}
	}
	return contracts.Read
}

// SubjectOf returns a call as policy sees it, with the facts that it has and no totals.
func SubjectOf(c call.Call, tool definition.Tool, task state.Task) policy.Subject {
	return policy.Subject{
		ID: c.ID, Tool: c.Tool, Effect: c.Effect, Arguments: c.Arguments, Schema: tool.Schema, Playbook: tool.Program != nil, Facts: c.FactResults(),
		Agent: task.AgentOf(c), Context: task.Context, User: task.User, Tenant: task.Tenant, Submitter: task.Submitter, Untrusted: c.AfterUntrusted,
	}
}
