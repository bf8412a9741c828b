package ruleset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
)

// Known stands in for what an orchestrator would look up.
type Known struct {
	// Fact returns nil for one that cannot be had.
	Fact func(name string, lookUp policy.LookUp) json.RawMessage
	// Total returns the value with the call's share included.
	Total func(Share) (value decimal.Decimal, known bool)
}

// Given knows facts by their names, and takes the totals before the call from a function.
func Given(facts map[string]json.RawMessage, before func(Share) decimal.Decimal) Known {
	return Known{
		Fact: func(name string, _ policy.LookUp) json.RawMessage {
			fact, index := policy.ItemOf(name)
			return itemAt(facts[fact], index)
		},
		Total: func(share Share) (decimal.Decimal, bool) { return before(share).Add(share.Amount), true },
	}
}

// itemAt returns an item of a list or nil, and for -1 the whole.
func itemAt(whole json.RawMessage, index int) json.RawMessage {
	if index < 0 {
		return whole
	}
	var items []json.RawMessage
	if _ = json.Unmarshal(whole, &items); index < len(items) {
		return items[index]
	}
	return nil
}

// Share is what a call adds to one key of a total. It is 0 for a total that the call only reads.
type Share struct {
	Total policy.CompiledTotal
	// Tenant has sums of its own.
	Tenant string
	Key    string
	Amount decimal.Decimal
}

// Judged is a call with its verdict. A fault with no rule says why it was denied before the first rule.
type Judged struct {
	policy.Verdict
	// Call has the facts and totals that it was judged with.
	Call   policy.Subject
	Locks  []string
	Shares []Share

	policy policy.Policy
	// missing has the paths, such as facts.order, of what was not given. unknown adds the facts that use those.
	missing, unknown []string
	lookUps          map[string]policy.LookUp
}

// Judge takes a call through the steps of an orchestrator. A fact that cannot be had denies it.
func (s Set) Judge(call policy.Subject, known Known) Judged {
	j := s.judge(call, known)
	early, decided := s.Policy.DecideEarly(j.Call)
	if len(j.missing) > 0 && (!decided || early.Action != policy.Deny) {
		j.Verdict = policy.Verdict{Action: policy.Deny, Fault: fmt.Errorf("nothing is given for %s", strings.Join(j.missing, " and "))}
	}
	return j
}

// JudgePast is Judge for a call from the record, which has only what was looked up at the time.
// It has no verdict if a condition that it evaluates reads something else, and then names that.
func (s Set) JudgePast(call policy.Subject, known Known) (j Judged, lacks string) {
	if j = s.judge(call, known); len(j.missing) == 0 {
		return j, ""
	}
	for _, rule := range s.Policy.Explain(j.Call, j.Verdict) {
		for _, value := range rule.Values {
			if at := slices.IndexFunc(j.unknown, func(path string) bool { return overlap(path, value.Path) }); at >= 0 {
				return j, j.unknown[at]
			}
		}
	}
	return j, ""
}

// overlap reports whether one path is the other, or a member of it.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

func (s Set) judge(call policy.Subject, known Known) Judged {
	call.Effect = s.Policy.Mark(contracts.Tool{Name: call.Tool, Effect: call.Effect}, call.Agent).Effect
	call.Facts, call.Totals = nil, map[string]decimal.Decimal{}
	j := Judged{Call: call, policy: s.Policy}

	var locksErr, sharesErr error
	j.Locks, locksErr = s.Policy.Locks(call)
	factsErr := j.gather(known)
	j.Shares, sharesErr = s.Shares(call)
	for _, share := range j.Shares {
		if value, isKnown := known.Total(share); isKnown {
			call.Totals[share.Total.Name] = value
		} else {
			j.missing = append(j.missing, "totals."+share.Total.Name)
		}
	}
	j.unknown = slices.Concat(j.missing, j.unknown)

	if locksErr == nil { // or nothing would be looked up
		call.Facts = j.Call.Facts
	}
	if early, decided := s.Policy.DecideEarly(call); decided && early.Action == policy.Deny {
		j.Verdict = early
	} else if err := cmp.Or(locksErr, factsErr, sharesErr); err != nil {
		j.Verdict, j.missing = policy.Verdict{Action: policy.Deny, Fault: err}, nil
	} else {
		j.Verdict = s.Policy.Decide(call)
	}
	return j
}

func (j *Judged) gather(known Known) error {
	facts, err := j.policy.Facts(j.Call, func(name string, lookUp policy.LookUp) (json.RawMessage, bool) {
		result := known.Fact(name, lookUp)
		return result, result != nil
	})
	j.Call.Facts, j.lookUps = facts.Known, facts.Found
	maps.Copy(j.lookUps, facts.Wanted)
	for _, name := range slices.Sorted(maps.Keys(facts.Wanted)) {
		j.missing = append(j.missing, "facts."+name)
	}
	for _, name := range facts.Unknown {
		j.unknown = append(j.unknown, "facts."+name)
	}
	return err
}

// Shares returns the call's place in each total that counts it, or that a rule for it reads.
// It leaves out those in which the call has no key or amount. The error is about the first of them that counts it:
// for one that is only read, it is the rule that fails, if it is reached.
func (s Set) Shares(call policy.Subject) (shares []Share, first error) {
	for _, total := range s.Totals {
		counts := total.Tools.Match(call.Tool)
		if !counts && !s.Policy.ReadsTotal(total.Name, call.Tool, call.Agent) {
			continue
		}
		share := Share{Total: total, Tenant: call.Tenant}
		var err error
		if share.Key, err = total.Key(call); err == nil && counts {
			share.Amount, err = total.Amount(call)
		}
		if err == nil {
			shares = append(shares, share)
		} else if counts {
			first = cmp.Or(first, err)
		}
	}
	return shares, first
}
