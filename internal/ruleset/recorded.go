package ruleset

import (
	"encoding/json"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/policy"
)

// SubjectOf returns a recorded call as it was proposed.
func SubjectOf(c api.RecordedCall) policy.Subject {
	return policy.Subject{
		ID: c.ID, Tool: c.Tool, Effect: c.Effect, Playbook: c.Playbook, Arguments: c.Arguments, Decimals: c.Decimals,
		Agent: c.Agent, User: c.User, Tenant: c.Tenant, Submitter: c.Submitter, Context: c.Context, Untrusted: c.Untrusted,
		Origins: origin.Expand(c.Origins, c.Arguments, origin.Model),
	}
}

// RecordedFacts finds a result by the look-up that has given it, so that a draft may rename a fact but not redefine it.
func RecordedFacts(c api.RecordedCall) func(name string, wanted policy.LookUp) json.RawMessage {
	return func(name string, wanted policy.LookUp) json.RawMessage {
		whole, index := policy.ItemOf(name)
		if fact, found := c.Facts[whole]; found && fact.Arguments == nil && (fact.Tool == "" || fact.Tool == wanted.Tool) {
			return itemAt(fact.Result, index)
		}
		for _, fact := range c.Facts {
			if fact.Tool == wanted.Tool && sameJSON(fact.Arguments, wanted.Arguments) {
				return fact.Result
			}
		}
		return nil
	}
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	return jsonx.Unmarshal(a, &first) == nil && jsonx.Unmarshal(b, &second) == nil && jsonx.Equal(first, second)
}

// ExplainRecorded judges a call with the facts and totals that it had at the time. It names what else the rules would need.
func (w Written) ExplainRecorded(c api.RecordedCall) (_ Explanation, lacks string, _ error) {
	var recorded map[string]api.Value
	if c.Judgement != nil {
		recorded = c.Judgement.Totals
	}
	// The record has a total's value, so its name is all that is needed of it.
	w = Written{Totals: map[string]policy.Total{}}.Over(w)
	for name := range recorded {
		if _, defined := w.Totals[name]; !defined {
			w.Totals[name] = policy.Total{Tools: policy.Patterns{c.Tool}}
		}
	}
	rules, err := w.Compile()
	if err != nil {
		return Explanation{}, "", err
	}
	judged, lacks := rules.JudgePast(SubjectOf(c), Known{Fact: RecordedFacts(c), Total: func(share Share) (decimal.Decimal, bool) {
		value, err := decimal.NewFromString(string(recorded[share.Total.Name]))
		return value, err == nil
	}})
	return judged.Explain(), lacks, nil
}
