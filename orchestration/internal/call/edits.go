package call

import (
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/jsonx"
)

// Edit replaces the arguments of a call that waits for consent, which is then sought anew.
type Edit struct {
	Arguments json.RawMessage
	// Verdict has no judgement if the new arguments need other facts.
	Verdict Verdict
	Vote    PendingVote
	Note    string
	// AfterUntrusted is as in [Call], at the time of the edit.
	AfterUntrusted bool
	Origins        []api.ArgumentOrigin
}

func (in Edit) apply(m *machine) error {
	if m.State != Confirmation && m.State != Approval {
		return contracts.Errorf(contracts.Invalid, "only an approval or a confirmation takes arguments")
	}
	m.closeAs = api.Edited
	m.enter(Proposed, 0)
	m.Arguments, m.Edit, m.Note, m.AfterUntrusted = in.Arguments, &in.Vote, in.Note, in.AfterUntrusted
	m.Origins = in.Origins
	m.Consent, m.Given, m.Judgement = in.Verdict.Consent, Given{}, nil
	m.do(Record{&api.CallEdited{Tool: m.Tool, By: in.Vote.By, Arguments: in.Arguments, Origins: in.Origins}})
	if in.Verdict.Judgement == nil {
		m.do(Review{})
		return nil
	}
	return Readmit(in.Verdict).apply(m)
}

// PendingVote is a vote for the next request of one kind.
type PendingVote struct {
	Kind     api.RequestKind `json:"kind"`
	Replaces string          `json:"replaces"`
	By       string          `json:"by"`
	Comment  string          `json:"comment,omitempty"`
	// Counts is false if the edited call needs a role that its editor lacks, or facts that they have not seen.
	Counts bool `json:"counts,omitempty"`
}

// ChangedOutside names, sorted, the arguments that an edit changes other than at the editable paths. With nil, all may be edited.
func (c Call) ChangedOutside(editable []string, edited json.RawMessage) (names []string) {
	if editable == nil {
		return nil
	}
	fixed := func(arguments json.RawMessage) map[string]any {
		members := jsonx.Members(arguments)
		for _, path := range editable {
			argpath.Remove(members, path)
		}
		return members
	}
	before, after := fixed(c.Arguments), fixed(edited)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		was, hadIt := before[name]
		is, hasIt := after[name]
		if hadIt != hasIt || !jsonx.Equal(was, is) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
