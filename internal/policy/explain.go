package policy

import (
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

// Status says why a rule did or did not decide a call.
type Status string

// What can become of a rule.
const (
	OtherTool      Status = "other_tool"
	OtherAgent     Status = "other_agent"
	OnlyDescribes  Status = "only_describes"
	ConditionFalse Status = "condition_false"
	ConditionFault Status = "could_not_be_evaluated"
	Matched        Status = "matched"
	Ungrounded     Status = "ungrounded"
	NotReached     Status = "not_reached"
)

// ExplainedRule is what became of one rule.
type ExplainedRule struct {
	Name   string `json:"rule"`
	Status Status `json:"status"`
	Rule   Rule   `json:"definition"`
	// Values are what its condition reads, if that was evaluated.
	Values []Value `json:"values,omitempty"`
}

// Value is a variable, or a member of one such as args.amount. JSON is nil if there is no such member.
type Value struct {
	Path string          `json:"path"`
	JSON json.RawMessage `json:"value,omitempty"`
}

// Explain says how each rule stands to the verdict on a call. It evaluates no condition, so it cannot disagree with [Policy.Decide].
// A verdict with a fault and no rule is that of a call which was denied before the first rule.
func (p Policy) Explain(call Subject, verdict Verdict) []ExplainedRule {
	explained := make([]ExplainedRule, len(p.rules))
	reached := (verdict.Rule != "" || verdict.Fault == nil) && verdict.Ungrounded == nil
	for i, rule := range p.rules {
		e := ExplainedRule{Name: RuleName(i), Rule: rule.Rule}
		switch {
		case !rule.namesTool(call.Tool):
			e.Status = OtherTool
		case !rule.names(call.Tool, call.Agent):
			e.Status = OtherAgent
		case verdict.Ungrounded != nil && e.Name == verdict.Rule:
			e.Status = Ungrounded
			for _, path := range verdict.Ungrounded {
				e.Values = append(e.Values, Value{"origin." + path, jsonx.Must(call.Origins.Of(path))})
			}
		case !rule.Decides():
			e.Status = OnlyDescribes
		case !reached:
			e.Status = NotReached
		case e.Name != verdict.Rule:
			e.Status, e.Values = ConditionFalse, call.valuesFor(rule.When)
		case verdict.Fault != nil:
			e.Status, e.Values, reached = ConditionFault, call.valuesFor(rule.When), false
		default:
			e.Status, e.Values, reached = Matched, call.valuesFor(rule.When), false
		}
		explained[i] = e
	}
	return explained
}

// valuesFor gives the whole of a list that the condition goes through, and of a map whose key it computes.
func (s Subject) valuesFor(condition string) (values []Value) {
	variables, totals := s.variables(), map[string]json.Number{}
	for name, total := range s.Totals {
		totals[name] = json.Number(total.String())
	}
	variables["totals"], variables["origin"] = totals, originFor(originReads(condition), s.Origins)
	for _, read := range expr.Reads(condition) {
		steps := read.Path
		if at := slices.Index(steps, "[]"); at >= 0 {
			steps = steps[:at]
		}
		variable, known := variables[steps[0]]
		path := strings.Join(steps, ".")
		if known && !slices.ContainsFunc(values, func(v Value) bool { return v.Path == path }) {
			values = append(values, Value{path, memberAt(jsonx.Must(variable), steps[1:])})
		}
	}
	return values
}

func memberAt(value json.RawMessage, steps []string) json.RawMessage {
	for _, step := range steps {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(value, &members) // any other value has no members
		value = members[step]
	}
	return value
}
