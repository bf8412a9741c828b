package policy

import (
	"maps"
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/glob"
)

// CheckRule notes what is wrong with one rule, whatever the tools and the other rules are. A rule with no fault compiles.
func CheckRule(source *configfile.File, at configfile.Path, rule Rule) {
	c := checker{source}
	marks := rule.Effect != "" || rule.Summary != "" || rule.Untrusted || rule.Sensitive != nil || rule.Editable != nil ||
		rule.Facts != nil || rule.Lock != "" || rule.Verify != nil || rule.Undo != nil
	if !slices.Contains([]Action{"", Allow, RequireApproval, Deny}, rule.Action) || !rule.Decides() && (!marks || rule.When != "") {
		source.Faultf(at.To("action"), "is allow, require_approval or deny, not %q", rule.Action)
	}
	for key, patterns := range map[string]Patterns{"tools": rule.Tools, "agents": rule.Agents} {
		if patterns != nil && len(patterns) == 0 {
			source.Faultf(at.To(key), "is empty; leave it out to match everything")
		}
		patterns.Check(source, at.To(key))
	}
	c.condition(at.To("when"), Conditions, rule.When)
	if rule.Approval != nil && rule.Approval.Quorum < 0 {
		source.Faultf(at.To("approval", "quorum"), "must be positive")
	}
	if rule.Approval != nil {
		checkTimers(source, at.To("approval"), *rule.Approval)
	}
	if rule.Action == Deny && (rule.Approval != nil || rule.Confirm) {
		source.Faultf(at, "denies the call, so nobody would be asked; remove approval and confirm")
	}
	if rule.Effect != "" && !slices.Contains(Effects, rule.Effect) {
		source.Faultf(at.To("effect"), "is read, idempotent or write, not %q", rule.Effect)
	}
	c.safeguards(at, rule.Marks)
}

// CheckTotal is CheckRule for a total.
func CheckTotal(source *configfile.File, at configfile.Path, _ string, total Total) {
	c := checker{source}
	total.Tools.Check(source, at.To("tools"))
	c.value(at.To("sum"), total.Sum)
	c.value(at.To("per"), total.Per)
}

// Check notes each pattern that is neither a name nor a glob.
func (p Patterns) Check(source *configfile.File, at configfile.Path) {
	for i, pattern := range p {
		if !glob.Valid(pattern) {
			source.Faultf(at.To(i), "%q is not a name or a glob such as crm_*", pattern)
		}
	}
}

type checker struct{ source *configfile.File }

func (c checker) safeguards(at configfile.Path, marks Marks) {
	for _, name := range slices.Sorted(maps.Keys(marks.Facts)) {
		c.invocation(at.To("facts", name), BeforeCall, marks.Facts[name].Invocation)
	}
	c.value(at.To("lock"), marks.Lock)
	if verify := marks.Verify; verify != nil {
		c.invocation(at.To("verify"), DuringCall, verify.Invocation)
		c.condition(at.To("verify", "succeeded"), AfterCall, verify.Succeeded)
		c.condition(at.To("verify", "failed"), AfterCall, verify.Failed)
		if verify.Succeeded == "" {
			c.source.Faultf(at.To("verify", "succeeded"), "is missing; write a condition over result that holds once the call has had its effect")
		}
	}
	if marks.Undo != nil {
		c.invocation(at.To("undo"), AfterCall, marks.Undo.Invocation)
	}
}

func (c checker) invocation(at configfile.Path, scope expr.Scope, invocation Invocation) {
	if invocation.Args == nil {
		return
	}
	scope.Within(c.source.Spend).ReviewTemplate(invocation.Args, func(below []any, _ string, _ []*expr.Expr, err error) {
		if err != nil {
			c.source.Faultf(at.To("args").To(below...), "%v", err)
		}
	})
}

func (c checker) value(at configfile.Path, written string) {
	if written == "" {
		return
	}
	if _, err := BeforeCall.Within(c.source.Spend).Compile(written); err != nil {
		c.source.Faultf(at, "%v", err)
	}
}

func (c checker) condition(at configfile.Path, scope expr.Scope, written string) {
	if written == "" {
		return
	}
	condition, err := scope.Within(c.source.Spend).Condition(written)
	if err != nil {
		c.source.Faultf(at, "%v", err)
		return
	}
	for _, variable := range []string{"user", "submitter", "tool", "agent"} {
		if members := condition.Fields(variable); len(members) > 0 {
			c.source.Warnf(at, "%s is text, and has no member %s, so the rule would deny each call; write %[1]s, or put what else is known in context", variable, members[0])
		}
	}
}
