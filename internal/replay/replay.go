// Package replay judges recorded calls by a draft of policy, and reports what would change.
package replay

import (
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/ruleset"
)

// Replay takes calls in the order in which they were proposed.
type Replay struct {
	draft  ruleset.Set
	sums   ruleset.Sums
	report Report
}

// New judges the calls from a time on, and keeps so many examples of each change, or all for 0.
func New(draft ruleset.Set, since time.Time, examples int) *Replay {
	return &Replay{draft: draft, report: Report{Since: since, Changes: []Change{}, maxExamples: examples}}
}

// NeedsCallsSince is earlier than the period, since the calls before it are in its totals. The zero time stands for all calls.
func (r *Replay) NeedsCallsSince() time.Time {
	var longest time.Duration
	for _, total := range r.draft.Totals {
		if total.Window == 0 {
			return time.Time{}
		}
		longest = max(longest, time.Duration(total.Window))
	}
	return r.report.Since.Add(-longest)
}

// Add takes the next call.
func (r *Replay) Add(c api.RecordedCall) {
	if c.Judgement == nil {
		return
	}
	was := recordedVerdict(c)
	if c.ProposedAt.Before(r.report.Since) {
		r.countAsRecorded(c, was)
		return
	}
	judged, lacks := r.draft.JudgePast(ruleset.SubjectOf(c), ruleset.Known{
		Fact: ruleset.RecordedFacts(c),
		Total: func(share ruleset.Share) (decimal.Decimal, bool) {
			return r.sums.At(c.ProposedAt, share).Add(share.Amount), true
		},
	})
	if lacks != "" {
		r.report.add(NotJudged, c, was, ruleset.Verdict{Fault: lacks + " was not looked up"})
		r.countAsRecorded(c, was)
		return
	}
	now := withRepeats(judged.Reported(), c)
	r.report.add(kindOf(was, now), c, was, now)
	switch {
	case now.Action == policy.Deny:
	case now.Action == policy.Allow && was.Action != policy.Allow && (!c.Ran || c.EditedArguments != nil):
		r.count(judged.Shares, c.ProposedAt, time.Time{}) // nobody would have stopped it, or changed it
	default:
		r.countAsRecorded(c, was)
	}
}

func (r *Replay) countAsRecorded(c api.RecordedCall, was ruleset.Verdict) {
	if was.Action == policy.Deny && !c.Ran {
		return
	}
	subject := ruleset.SubjectOf(c)
	if c.EditedArguments != nil {
		subject.Arguments = c.EditedArguments
	}
	shares, _ := r.draft.Shares(subject) // a call from before a total adds nothing if it lacks a key or an amount
	r.count(shares, c.ProposedAt, c.NoEffectAt)
}

func (r *Replay) count(shares []ruleset.Share, from, until time.Time) {
	for _, share := range shares {
		r.sums.Count(share, from, until)
	}
}

// Report says what the calls so far have shown.
func (r *Replay) Report() Report { return r.report }

func recordedVerdict(c api.RecordedCall) ruleset.Verdict {
	v := ruleset.Verdict{Action: policy.Action(c.Judgement.Action), Rule: c.Judgement.Rule, Reason: c.Judgement.Reason}
	if v.Action != policy.Deny {
		v.Confirm = c.Confirm
	}
	if v.Action == policy.RequireApproval {
		v.Deciders = c.Deciders
		v.Quorum = max(v.Quorum, 1)
	}
	return withRepeats(v, c)
}

// withRepeats asks for the approval that no rule can spare a call which may repeat an effect.
func withRepeats(v ruleset.Verdict, c api.RecordedCall) ruleset.Verdict {
	if c.Repeats && v.Action == policy.Allow {
		v.Action, v.Quorum = policy.RequireApproval, 1
	}
	return v
}

func kindOf(was, now ruleset.Verdict) Kind {
	switch {
	case was.Action == policy.Deny && now.Action == policy.Deny:
		return unchanged
	case now.Action == policy.Deny:
		return NewlyDenied
	case was.Action == policy.Deny && now.Action == policy.Allow:
		return NewlyAllowed
	case was.Action == policy.Deny:
		return NewlyAsked
	case was.Action != now.Action && now.Action == policy.Allow:
		return ApprovalSaved
	case was.Action != now.Action:
		return ApprovalAdded
	case was.Deciders != now.Deciders:
		return OtherApprovers
	case was.Confirm && !now.Confirm:
		return ConfirmationSaved
	case now.Confirm && !was.Confirm:
		return ConfirmationAdded
	}
	return unchanged
}
