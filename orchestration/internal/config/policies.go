package config

import (
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
)

func checkRule(source *configfile.File, at configfile.Path, rule policy.Rule) {
	marks := rule.Effect != "" || rule.Summary != "" || rule.Untrusted || rule.Sensitive != nil || rule.Editable != nil ||
		rule.Facts != nil || rule.Lock != "" || rule.Verify != nil || rule.Undo != nil
	if !slices.Contains([]policy.Action{"", policy.Allow, policy.RequireApproval, policy.Deny}, rule.Action) ||
		!rule.Decides() && (!marks || rule.When != "") {
		source.Faultf(at.To("action"), "is allow, require_approval or deny, not %q", rule.Action)
	}
	for key, patterns := range map[string]policy.Patterns{"tools": rule.Tools, "agents": rule.Agents} {
		if patterns != nil && len(patterns) == 0 {
			source.Faultf(at.To(key), "is empty; leave it out to match everything")
		}
		checkPatterns(source, at.To(key), patterns)
	}
	if rule.When != "" {
		checkCondition(source, at.To("when"), rule.When)
	}
	if rule.Approval != nil {
		checkPositive(source, at.To("approval", "quorum"), rule.Approval.Quorum)
	}
	if rule.Action == policy.Deny && (rule.Approval != nil || rule.Confirm) {
		source.Faultf(at, "denies the call, so nobody would be asked; remove approval and confirm")
	}
	if rule.Effect != "" && !slices.Contains(policy.Effects, rule.Effect) {
		source.Faultf(at.To("effect"), "is read, idempotent or write, not %q", rule.Effect)
	}
}

func checkCondition(source *configfile.File, at configfile.Path, written string) {
	condition, err := policy.Conditions.Within(source.Spend).Condition(written)
	if err != nil {
		source.Faultf(at, "%v", err)
		return
	}
	for _, variable := range []string{"user", "submitter", "tool", "agent"} {
		if members := condition.Fields(variable); len(members) > 0 {
			source.Warnf(at, "%s is text, and has no member %s, so the rule would deny each call; write %[1]s, or put what else is known in context", variable, members[0])
		}
	}
}
