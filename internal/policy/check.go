package policy

import (
	"maps"
	"regexp"
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/glob"
)

// Check notes what is wrong with the policies and the totals of a file, whatever the tools are.
func Check(source *configfile.File, rules []Rule, totals map[string]Total) {
	for i, rule := range rules {
		checkRule(source, configfile.Path{"policies", i}, rule)
	}
	checkFactCounts(source, rules)
	if len(totals) > MaxTotals {
		source.Faultf(configfile.Path{"totals"}, "there are %d, and the limit is %d", len(totals), MaxTotals)
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		checkTotal(source, configfile.Path{"totals", name}, name, totals[name])
	}
}

// checkRule notes what is wrong with one rule, whatever the tools and the other rules are. A rule with no fault compiles.
func checkRule(source *configfile.File, at configfile.Path, rule Rule) {
	c := checker{source}
	safeguards := rule.Facts != nil || rule.Lock != "" || rule.Verify != nil || rule.Undo != nil
	marks := rule.Effect != "" || rule.Summary != "" || rule.Untrusted || rule.Sensitive != nil || rule.Editable != nil || rule.Grounded != nil || safeguards
	switch {
	case safeguards && !rule.Decides() && rule.When != "":
		source.Faultf(at.To("when"), "needs an action; facts, lock, verify and undo hold for every call to the rule's tools, whatever when says")
	case rule.Grounded != nil && !rule.Decides() && rule.When != "":
		source.Faultf(at.To("when"), "needs an action; grounded holds for every call to the rule's tools, whatever when says. For only some, deny by origin")
	case !slices.Contains([]Action{"", Allow, RequireApproval, Deny}, rule.Action) || !rule.Decides() && (!marks || rule.When != ""):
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
		if channel := rule.Approval.SlackChannel; channel != "" {
			CheckSlackChannel(source, at.To("approval", "slack_channel"), channel)
		}
	}
	if rule.Action == Deny && (rule.Approval != nil || rule.Confirm) {
		source.Faultf(at, "denies the call, so nobody would be asked; remove approval and confirm")
	}
	if rule.Effect != "" && !slices.Contains(Effects, rule.Effect) {
		source.Faultf(at.To("effect"), "is read, idempotent or write, not %q", rule.Effect)
	}
	c.reason(at.To("reason"), rule)
	c.safeguards(at, rule.Marks)
	c.origins(at, rule)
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

func (c checker) reason(at configfile.Path, rule Rule) {
	switch {
	case len(rule.Reason) > maxReasonBytes:
		c.source.Faultf(at, "has %d bytes, and the limit is %d", len(rule.Reason), maxReasonBytes)
	case rule.Reason != "" && !rule.Decides():
		c.source.Faultf(at, "would be read by nobody, since the rule decides nothing; move it to the rule that has the action")
	case placeholder.MatchString(rule.Reason):
		c.source.Warnf(at, "%s is not filled in here; to show an approver a value, put it in summary", placeholder.FindString(rule.Reason))
	}
}

var placeholder = regexp.MustCompile(`\{\{.*?\}\}|\{(args|facts|totals)\.[\w.]+\}`)

// condition reports whether there is one, and it compiles.
func (c checker) condition(at configfile.Path, scope expr.Scope, written string) bool {
	if written == "" {
		return false
	}
	condition, err := scope.Within(c.source.Spend).Condition(written)
	if err != nil {
		c.source.Faultf(at, "%v", err)
		return false
	}
	if at[len(at)-1] != "when" {
		c.members(at, condition)
		return true
	}
	// An earlier release let these pass in when.
	for _, variable := range textVariables {
		if members := condition.Fields(variable); len(members) > 0 {
			c.source.Warnf(at, "%s is text, and has no member %s, so the rule would deny each call; write %[1]s, or put what else is known in context", variable, members[0])
		}
	}
	return true
}
