package ruleset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
)

const maxValueBytes = 200

// Short makes a value fit into a line of a report.
func Short[T ~string | ~[]byte](value T) string {
	return text.Line(text.Clip(string(value), maxValueBytes))
}

// Terms is the action, with who is asked.
func (v Verdict) Terms() string {
	var terms []string
	if v.Confirm {
		terms = append(terms, "the user confirms")
	}
	if v.Role != "" {
		terms = append(terms, "role "+Short(v.Role))
	}
	if v.Quorum > 1 {
		terms = append(terms, fmt.Sprint("quorum ", v.Quorum))
	}
	if v.NotSubmitter {
		terms = append(terms, "not the submitter")
	}
	if terms == nil {
		return string(v.Action)
	}
	return fmt.Sprintf("%s (%s)", v.Action, strings.Join(terms, ", "))
}

// String is one line.
func (v Verdict) String() string {
	switch {
	case v.Fault != "" && v.Rule == "":
		return "deny, before any rule: " + text.Line(v.Fault)
	case v.Fault != "":
		return fmt.Sprintf("deny, since %s could not be evaluated: %s", v.Rule, text.Line(v.Fault))
	case v.Rule == "":
		return v.Terms() + ", since no rule matches"
	case v.Reason != "":
		return fmt.Sprintf("%s by %s: %s", v.Terms(), v.Rule, Short(v.Reason))
	}
	return v.Terms() + " by " + v.Rule
}

// RuleLines has a line for a rule, and one for each value that its condition reads.
func RuleLines(r policy.ExplainedRule) []string {
	lines := []string{fmt.Sprintf("%-12s  %s", r.Name, text.Line(why(r)))}
	for _, value := range r.Values {
		is := " = " + Short(value.JSON)
		if value.JSON == nil {
			is = " is not there"
		}
		lines = append(lines, fmt.Sprintf("%-12s    %s%s", "", text.Line(value.Path), is))
	}
	return lines
}

func why(r policy.ExplainedRule) string {
	when := strings.Join(strings.Fields(r.Rule.When), " ")
	switch r.Status {
	case policy.OtherTool:
		return "other tool: it is for " + strings.Join(r.Rule.Tools, ", ")
	case policy.OtherAgent:
		return "other agent: it is for " + strings.Join(r.Rule.Agents, ", ")
	case policy.OnlyDescribes:
		return "describes the tool, and decides nothing"
	case policy.ConditionFalse:
		return "condition false: " + when
	case policy.ConditionFault:
		return "could not be evaluated: " + when
	case policy.Ungrounded:
		return "NOT GROUNDED: it wants " + strings.Join(r.Rule.Grounded, ", ")
	case policy.NotReached:
		return "not reached"
	}
	if when == "" {
		return "MATCHES: it has no condition"
	}
	return "MATCHES: " + when
}

// String has the rules, the marks and the verdict.
func (e Explanation) String() string {
	var lines []string
	for _, rule := range e.Rules {
		lines = append(lines, RuleLines(rule)...)
	}
	if len(lines) == 0 {
		lines = append(lines, "There are no rules.")
	}
	lines = append(lines, "")
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-12s  %s", name, text.Line(value)))
		}
	}
	marks := e.Marks
	add("effect", string(marks.Effect))
	add("summary", marks.Summary)
	if marks.Untrusted {
		add("untrusted", "its result may hold a stranger's words")
	}
	add("sensitive", strings.Join(marks.Sensitive, ", "))
	if add("editable", strings.Join(marks.Editable, ", ")); marks.Editable != nil && len(marks.Editable) == 0 {
		add("editable", "nothing")
	}
	add("grounded", strings.Join(marks.Grounded, ", "))
	for _, path := range slices.Sorted(maps.Keys(e.Origins)) {
		add("origin", Short(path)+": "+e.Origins[path])
	}
	add("lock", strings.Join(marks.Locks, ", "))
	for _, name := range slices.Sorted(maps.Keys(marks.Facts)) {
		result := "no result"
		if fact, index := policy.ItemOf(name); itemAt(e.Facts[fact], index) != nil {
			result = Short(itemAt(e.Facts[fact], index))
		}
		add("fact", fmt.Sprintf("%s: %s %s → %s", name, marks.Facts[name].Tool, Short(marks.Facts[name].Arguments), result))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Totals)) {
		add("total", fmt.Sprintf("%s: %s with this call", name, e.Totals[name]))
	}
	add("verify", marks.Verify)
	add("undo", marks.Undo)
	return strings.Join(append(lines, "", "Verdict: "+e.Verdict.String()), "\n")
}
