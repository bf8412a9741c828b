package replay

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/ruleset"
)

// Kind is a way in which a verdict changes.
type Kind string

// NewlyAsked is for a call that was denied, and would need approval.
const (
	ApprovalSaved     Kind = "approval_saved"
	NewlyAllowed      Kind = "newly_allowed"
	NewlyAsked        Kind = "newly_asked"
	NewlyDenied       Kind = "newly_denied"
	ApprovalAdded     Kind = "approval_added"
	OtherApprovers    Kind = "other_approvers"
	ConfirmationSaved Kind = "confirmation_saved"
	ConfirmationAdded Kind = "confirmation_added"
	NotJudged         Kind = "not_judged"
	unchanged         Kind = ""
)

var order = []Kind{ApprovalSaved, NewlyAllowed, NewlyAsked, NewlyDenied, ApprovalAdded, OtherApprovers, ConfirmationSaved, ConfirmationAdded, NotJudged}

// Report is what a draft would change.
type Report struct {
	Since     time.Time `json:"since"`
	Calls     int       `json:"calls"`
	Unchanged int       `json:"unchanged"`
	Changes   []Change  `json:"changes"`

	maxExamples int
}

// Change has the calls whose verdict changes in one way.
type Change struct {
	Kind  Kind `json:"kind"`
	Calls int  `json:"calls"`
	// Decisions counts how their approvals have ended.
	Decisions map[api.RequestStatus]int `json:"decisions,omitempty"`
	Causes    []Cause                   `json:"causes"`
	// Examples begin with the calls on which people have decided otherwise than the draft.
	Examples []Example `json:"examples"`

	disputed int
}

// Cause counts the calls to one tool that one rule of the draft has decided, or that have one fault.
type Cause struct {
	Tool  string `json:"tool"`
	Rule  string `json:"rule,omitempty"`
	Fault string `json:"fault,omitempty"`
	Calls int    `json:"calls"`
}

// Example is one call.
type Example struct {
	Call      string            `json:"call"`
	Task      string            `json:"task"`
	Tool      string            `json:"tool"`
	Arguments json.RawMessage   `json:"arguments"`
	Decision  api.RequestStatus `json:"decision,omitempty"`
	Was       ruleset.Verdict   `json:"was"`
	Now       ruleset.Verdict   `json:"now"`
}

func (r *Report) add(kind Kind, c api.RecordedCall, was, now ruleset.Verdict) {
	if r.Calls++; kind == unchanged {
		r.Unchanged++
		return
	}
	at, found := slices.BinarySearchFunc(r.Changes, kind, func(c Change, kind Kind) int {
		return cmp.Compare(slices.Index(order, c.Kind), slices.Index(order, kind))
	})
	if !found {
		r.Changes = slices.Insert(r.Changes, at, Change{Kind: kind, Decisions: map[api.RequestStatus]int{}})
	}
	change := &r.Changes[at]
	if change.Calls++; c.Decision != "" {
		change.Decisions[c.Decision]++
	}
	change.addCause(Cause{Tool: c.Tool, Rule: now.Rule, Fault: now.Fault})
	change.addExample(Example{c.ID, c.Task, c.Tool, c.Arguments, c.Decision, was, now}, r.maxExamples)
}

// maxFaults bounds the causes, since a fault may quote its call.
const maxFaults = 20

func (c *Change) addCause(cause Cause) {
	if len(c.Causes) >= maxFaults && cause.Fault != "" {
		cause.Fault = "other faults"
	}
	at := slices.IndexFunc(c.Causes, func(known Cause) bool { return known == Cause{cause.Tool, cause.Rule, cause.Fault, known.Calls} })
	if at < 0 {
		at, c.Causes = len(c.Causes), append(c.Causes, cause)
	}
	c.Causes[at].Calls++
}

func (c *Change) addExample(e Example, limit int) {
	at := len(c.Examples)
	if c.Kind == ApprovalSaved && (e.Decision == api.Rejected || e.Decision == api.Edited) || c.Kind == NewlyDenied && e.Decision == api.Approved {
		at, c.disputed = min(c.disputed, at), c.disputed+1
	}
	if c.Examples = slices.Insert(c.Examples, at, e); limit > 0 {
		c.Examples = c.Examples[:min(limit, len(c.Examples))]
	}
}
