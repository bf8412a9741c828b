package ruleset

import (
	"encoding/json"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/policy"
)

// Verdict is what policy says of a call, as reports have it.
type Verdict struct {
	Action policy.Action `json:"action"`
	Rule   string        `json:"rule,omitempty"`
	Reason string        `json:"reason,omitempty"`
	// Deciders are set only for a call that needs approval.
	api.Deciders
	Confirm bool `json:"confirm,omitempty"`
	// Fault is why the call is denied, if no rule says so.
	Fault string `json:"fault,omitempty"`
}

// Reported returns the verdict with the quorum that a request would have.
func (j Judged) Reported() Verdict {
	v := Verdict{Action: j.Action, Rule: j.Rule, Reason: j.Reason, Confirm: j.Confirm}
	if j.Action == policy.RequireApproval {
		v.Deciders = j.Approval.Deciders
		v.Quorum = max(v.Quorum, 1)
	}
	if j.Fault != nil {
		v.Fault = j.Fault.Error()
	}
	return v
}

// Explanation says how a verdict came about.
type Explanation struct {
	Verdict Verdict                    `json:"verdict"`
	Rules   []policy.ExplainedRule     `json:"rules"`
	Marks   Marks                      `json:"described"`
	Facts   map[string]json.RawMessage `json:"facts,omitempty"`
	// Origins are there if a rule for the tool asks.
	Origins origin.ByPath `json:"origins,omitempty"`
	// Totals include the call.
	Totals map[string]json.Number `json:"totals,omitempty"`
}

// Marks are what holds for a call from all the rules that name its tool.
type Marks struct {
	Effect    contracts.Effect         `json:"effect"`
	Summary   string                   `json:"summary,omitempty"`
	Untrusted bool                     `json:"untrusted,omitempty"`
	Sensitive []string                 `json:"sensitive,omitempty"`
	Grounded  []string                 `json:"grounded,omitempty"`
	Editable  []string                 `json:"editable,omitzero"`
	Facts     map[string]policy.LookUp `json:"facts,omitempty"`
	Locks     []string                 `json:"locks,omitempty"`
	// Verify and Undo name tools.
	Verify string `json:"verify,omitempty"`
	Undo   string `json:"undo,omitempty"`
}

// Explain goes through the rules.
func (j Judged) Explain() Explanation {
	e := Explanation{
		Verdict: j.Reported(), Rules: j.policy.Explain(j.Call, j.Verdict), Marks: j.marks(),
		Facts: j.Call.Facts, Totals: map[string]json.Number{},
	}
	if j.policy.AsksOrigins(j.Call.Tool, j.Call.Agent) {
		e.Origins = j.Call.Origins
	}
	for name, total := range j.Call.Totals {
		e.Totals[name] = json.Number(total.String())
	}
	return e
}

// marks leaves errors aside: one in a fact is in the verdict, and the arguments of verify and undo are not shown.
func (j Judged) marks() Marks {
	call := j.Call
	tool := j.policy.Mark(contracts.Tool{Name: call.Tool, Effect: call.Effect}, call.Agent)
	marks := Marks{
		Effect: tool.Effect, Summary: tool.Summary, Untrusted: tool.Untrusted, Sensitive: slices.Compact(slices.Sorted(slices.Values(tool.Sensitive))),
		Editable: j.policy.Editable(call.Tool, call.Agent), Locks: j.Locks, Grounded: j.policy.Grounded(call.Tool, call.Agent),
	}
	marks.Facts = j.lookUps
	if verifier := j.policy.Verifier(call.Tool, call.Agent); verifier != nil {
		lookUp, _ := verifier.LookUp(call)
		marks.Verify = lookUp.Tool
	}
	if undo, _ := j.policy.Undo(call, nil); undo != nil {
		marks.Undo = undo.Call
	}
	return marks
}
