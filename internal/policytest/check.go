package policytest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
)

func (f *File) checkCases() {
	if len(f.Cases) == 0 {
		f.source.Faultf(configfile.Path{"cases"}, "there are none; write at least one, as in - {tool: refund, args: {amount: 200}, expect: deny}")
	}
	f.checkCall(configfile.Path{"defaults"}, f.Defaults)
	for i, c := range f.Cases {
		at := configfile.Path{"cases", i}
		f.checkCall(at, c.Call)
		f.checkTotals(at.To("totals"), c.Totals)
		if c.Calls == nil {
			f.checkStep(at, f.stepsOf(c)[0], true)
			continue
		}
		if c.Expect != nil {
			f.source.Faultf(at.To("expect"), "belongs to one call; write it on each of the calls that it is for")
		} else if !slices.ContainsFunc(c.Calls, func(s Step) bool { return s.Expect != nil }) {
			f.source.Faultf(at.To("calls"), "none has expect, so the case could never fail")
		}
		for j, step := range f.stepsOf(c) {
			f.checkCall(at.To("calls", j), c.Calls[j].Call)
			f.checkStep(at.To("calls", j), step, false)
		}
	}
}

// checkCall is for what is written in one place.
func (f *File) checkCall(at configfile.Path, call Call) {
	if call.Effect != "" && !slices.Contains(policy.Effects, call.Effect) {
		f.source.Faultf(at.To("effect"), "is read, idempotent or write, not %q", call.Effect)
	}
	for _, name := range slices.Sorted(maps.Keys(call.Facts)) {
		if err := f.rules.CheckFact(name); err != nil {
			f.source.Faultf(at.To("facts", name), "%v", err)
		}
	}
}

func (f *File) checkTotals(at configfile.Path, totals map[string]json.RawMessage) {
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		if _, err := f.rules.GivenTotal(name, totals[name]); err != nil {
			f.source.Faultf(at.To(name), "%v", err)
		}
	}
}

// checkStep is for a call with its defaults.
func (f *File) checkStep(at configfile.Path, step Step, needsExpect bool) {
	if step.Tool == "" {
		f.source.Faultf(at.To("tool"), "is missing; name the tool that is called")
	}
	if _, err := ruleset.GivenOrigins(step.Origin, jsonx.Must(step.Args)); err != nil {
		f.source.Faultf(at.To("origin"), "%v", err)
	}
	expect := step.Expect
	if expect == nil {
		if needsExpect {
			f.source.Faultf(at.To("expect"), "is missing; write allow, require_approval or deny")
		}
		return
	}
	at = at.To("expect")
	if !slices.Contains([]policy.Action{policy.Allow, policy.RequireApproval, policy.Deny}, expect.Action) {
		f.source.Faultf(at.To("action"), "is allow, require_approval or deny, not %q", expect.Action)
	} else if expect.Action != policy.RequireApproval && (expect.Role != nil || expect.Quorum != nil) {
		f.source.Faultf(at, "role and quorum go with require_approval, and not with %s", expect.Action)
	}
	if _, exists := f.ruleName(expect.Rule); expect.Rule != "" && !exists {
		f.source.Faultf(at.To("rule"), "%q is no rule; there are %d, counted from 0, and none stands for no match", ruleset.Short(expect.Rule), len(f.Policies))
	}
}

const noRule = "none"

// ruleName returns the name that a verdict has for the rule.
func (f *File) ruleName(written string) (name string, exists bool) {
	if written == noRule {
		return "", true
	}
	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(written, "policies["), "]"))
	return policy.RuleName(index), err == nil && index >= 0 && index < len(f.Policies)
}
