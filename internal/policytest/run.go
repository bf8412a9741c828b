package policytest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
)

// Run adds the file's cases to a report.
func (f *File) Run(report *Report) {
	for i, c := range f.Cases {
		report.add(f.run(configfile.Path{"cases", i}, c))
	}
}

func (f *File) run(at configfile.Path, c Case) CaseResult {
	result := CaseResult{Name: cmp.Or(c.Name, at.String()), File: f.name, Line: f.source.Line(at), Passed: true}
	var sums ruleset.Sums
	began := time.Unix(0, 0)
	now := began
	// What the case gives for a total was counted when it began, and so leaves the window in its time.
	before := func(share ruleset.Share) decimal.Decimal {
		value, window := sums.At(now, share), time.Duration(share.Total.Window)
		if window > 0 && now.Sub(began) >= window {
			return value
		}
		given, _ := f.rules.GivenTotal(share.Total.Name, c.Totals[share.Total.Name]) // one that is left out is 0
		return value.Add(given)
	}
	for i, step := range f.stepsOf(c) {
		now = now.Add(time.Duration(step.After))
		judged := f.rules.Judge(step.subject(i), ruleset.Given(step.Facts, before))
		if judged.Action != policy.Deny && !step.NoEffect {
			for _, share := range judged.Shares {
				sums.Count(share, now, time.Time{})
			}
		}
		call := CallResult{Tool: step.Tool, Args: judged.Call.Arguments, Line: result.Line, Explanation: judged.Explain()}
		if c.Calls != nil {
			call.Line = f.source.Line(at.To("calls", i))
		}
		if step.Expect != nil {
			call.Failures = f.compare(*step.Expect, call.Verdict, judged.Locks)
		}
		result.Calls, result.Passed = append(result.Calls, call), result.Passed && call.Failures == nil
	}
	return result
}

// stepsOf returns a case's calls with their defaults.
func (f *File) stepsOf(c Case) []Step {
	shared := c.or(f.Defaults)
	if c.Calls == nil {
		return []Step{{Call: shared, Expect: c.Expect}}
	}
	steps := slices.Clone(c.Calls)
	for i := range steps {
		steps[i].Call = steps[i].or(shared)
	}
	return steps
}

// or takes what the call leaves out from another. Arguments, origins, context and facts are taken name by name.
func (c Call) or(other Call) Call {
	return Call{
		Tool: cmp.Or(c.Tool, other.Tool), Effect: cmp.Or(c.Effect, other.Effect), Playbook: cmp.Or(c.Playbook, other.Playbook),
		User: cmp.Or(c.User, other.User), Agent: cmp.Or(c.Agent, other.Agent), Submitter: cmp.Or(c.Submitter, other.Submitter),
		Tenant: cmp.Or(c.Tenant, other.Tenant), Untrusted: cmp.Or(c.Untrusted, other.Untrusted),
		Args: merged(other.Args, c.Args), Context: merged(other.Context, c.Context), Facts: merged(other.Facts, c.Facts),
		Origin: merged(other.Origin, c.Origin),
	}
}

func merged[V any](below, above map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}

func (c Call) subject(index int) policy.Subject {
	origins, _ := ruleset.GivenOrigins(c.Origin, jsonx.Must(c.Args)) // they have been checked
	return policy.Subject{
		ID: fmt.Sprint("call_", index+1), Tool: c.Tool, Effect: cmp.Or(c.Effect, contracts.Write), Playbook: valueOf(c.Playbook),
		Arguments: jsonx.Must(c.Args), Context: jsonx.Must(c.Context), Origins: origins,
		User: valueOf(c.User), Tenant: valueOf(c.Tenant), Agent: valueOf(c.Agent), Submitter: valueOf(c.Submitter), Untrusted: valueOf(c.Untrusted),
	}
}

func valueOf[T any](written *T) T { return *cmp.Or(written, new(T)) }

// compare says in what a verdict is not as expected.
func (f *File) compare(want Expect, got ruleset.Verdict, locks []string) (failures []string) {
	differs := func(format string, args ...any) { failures = append(failures, fmt.Sprintf(format, args...)) }
	if got.Action != want.Action {
		differs("expected %s, got %s", want.Action, got.Action)
		return failures // the rest would only follow from it
	}
	if rule, _ := f.ruleName(want.Rule); want.Rule != "" && rule != got.Rule {
		differs("expected the rule %s, got %s", cmp.Or(rule, noRule), cmp.Or(got.Rule, noRule))
	}
	if reason := cmp.Or(got.Fault, got.Reason); !strings.Contains(reason, want.Reason) {
		differs("expected a reason with %q, got %q", want.Reason, reason)
	}
	if want.Role != nil && *want.Role != got.Role {
		differs("expected the role %q, got %q", *want.Role, got.Role)
	}
	if want.Quorum != nil && *want.Quorum != got.Quorum {
		differs("expected a quorum of %d, got %d", *want.Quorum, got.Quorum)
	}
	if want.Confirm != nil && *want.Confirm != got.Confirm {
		differs("expected confirm to be %t, got %t", *want.Confirm, got.Confirm)
	}
	switch {
	case want.Lock == nil:
	case *want.Lock == "" && len(locks) > 0:
		differs("expected no lock, got %q", locks)
	case *want.Lock != "" && !slices.Contains(locks, *want.Lock):
		differs("expected the lock %q, got %q", *want.Lock, locks)
	}
	return failures
}
