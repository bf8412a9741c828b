// Package policy decides, from data alone, whether a valid call may run.
package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/schema"
)

// Subject is the call that is judged.
type Subject struct {
	ID, Tool string
	Effect   contracts.Effect
	// Playbook says that the call only makes others, which are judged in their turn.
	Playbook bool
	// Agent is empty for a call with no model.
	Agent              string
	Arguments, Context json.RawMessage
	// Schema, if set, says which of the arguments' texts are decimals. Without it, Decimals lists them.
	Schema                  *schema.Schema
	Decimals                []string
	User, Tenant, Submitter string
	// Untrusted says that the task had read the result of an untrusted tool when the call was proposed.
	Untrusted bool
	// Origins are needed if [Policy.AsksOrigins].
	Origins origin.ByPath

	// Facts are those that are known, and Totals include the call itself.
	Facts  map[string]json.RawMessage
	Totals map[string]decimal.Decimal
}

// Verdict is what policy says of a call.
type Verdict struct {
	Action   Action
	Approval Approval
	Confirm  bool
	// Rule names the one that has decided, such as policies[2]. It is empty if none has matched.
	Rule   string
	Reason string
	// Fault is why a condition could not be evaluated, which denies the call.
	Fault error
	// Ungrounded has the arguments for which grounded denies the call.
	Ungrounded []string
}

// RuleName is how the record and the messages name the rule at an index.
func RuleName(index int) string { return fmt.Sprintf("policies[%d]", index) }

// Decide returns the verdict of the first rule that matches. With none, a read
// or a playbook runs, and everything else needs approval.
func (p Policy) Decide(call Subject) Verdict {
	verdict, _ := p.decide(call, true)
	return verdict
}

// DecideEarly is Decide for a call whose totals are not known yet, nor all of its facts. It has no verdict if what is missing could matter.
func (p Policy) DecideEarly(call Subject) (_ Verdict, decided bool) { return p.decide(call, false) }

func (p Policy) decide(call Subject, allKnown bool) (verdict Verdict, decided bool) {
	if refusal, failed := p.checkGrounded(call); failed {
		return refusal, true
	}
	verdict.Action = RequireApproval
	if call.Effect == contracts.Read || call.Playbook {
		verdict.Action = Allow
	}
	variables := call.variables()
	for i, rule := range p.rules {
		if !rule.Decides() || !rule.names(call.Tool, call.Agent) {
			continue
		}
		if !allKnown && (slices.ContainsFunc(rule.readsFacts, call.lacksFact) || rule.readsTotals != nil) {
			return Verdict{}, false
		}
		if rule.readsOrigin != nil {
			variables["origin"] = originFor(rule.readsOrigin, call.Origins)
		}
		if holds, err := rule.holds(variables); err != nil {
			return Verdict{Action: Deny, Rule: RuleName(i), Fault: err}, true
		} else if !holds {
			continue
		}
		if rule.Approval != nil {
			verdict.Action, verdict.Approval = RequireApproval, *rule.Approval
		}
		verdict.Action, verdict.Confirm = cmp.Or(rule.Action, verdict.Action), rule.Confirm
		verdict.Rule, verdict.Reason = RuleName(i), rule.Reason
		break
	}
	return verdict, true
}

func (r compiledRule) holds(variables expr.Variables) (bool, error) {
	if r.when == nil {
		return true, nil
	}
	return r.when.Holds(variables)
}

func (s Subject) lacksFact(name string) bool {
	_, known := s.Facts[name]
	return !known
}

func (s Subject) variables() expr.Variables {
	if s.Context == nil {
		s.Context = json.RawMessage("{}")
	}
	variables := expr.Variables{
		"args": s.Arguments, "context": s.Context, "user": s.User, "tenant": s.Tenant, "submitter": s.Submitter,
		"untrusted": s.Untrusted, "tool": s.Tool, "agent": s.Agent,
		"call": map[string]string{"id": s.ID}, "facts": s.Facts, "totals": s.Totals,
	}
	if s.Schema != nil {
		variables[expr.Decimals] = func() []string { return s.Schema.TextWhereNumbersFit(s.Arguments) }
	} else if s.Decimals != nil {
		variables[expr.Decimals] = func() []string { return s.Decimals }
	}
	return variables
}

// AlwaysDenies reports whether no call to the tool could be allowed.
func (p Policy) AlwaysDenies(tool, agent string) bool {
	for _, rule := range p.rules {
		if rule.Decides() && rule.names(tool, agent) && (rule.Action != Deny || rule.when == nil) {
			return rule.Action == Deny
		}
	}
	return false
}
