package lifecycle

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// edit puts a person's arguments through admission, as any others, and returns the
// request that stands afterwards. If they are refused, the request stays as it is.
// If they need other facts, the next request opens later, and the edited one is returned.
func (c *change) edit(by access.Principal, request api.Request, decision api.Decision) (standing string, err error) {
	subject, err := c.call(request.Call)
	if err != nil {
		return "", err
	}
	if decision.Decision != api.Approve {
		return "", contracts.Errorf(contracts.Invalid, "arguments go with the decision approve only")
	}
	if err := c.checkDecision(subject, decision); err != nil {
		return "", err
	}
	edited, err := c.proposeAgain(subject, decision.Arguments)
	if err != nil {
		return "", err
	}
	if edited.Call.Identity() == subject.Identity() {
		return request.ID, c.countVote(request, by, decision)
	}
	if err := c.checkEditable(subject, edited.Call.Arguments); err != nil {
		return "", err
	}
	if edited.Call.Origins, err = c.originsOfEdit(subject, edited.Call.Arguments); err != nil {
		return "", err
	}
	verdict, err := c.judgeEdit(subject, edited)
	if err != nil {
		return "", err
	}
	// Even what policy now allows gets a request, so that the record shows who allowed it.
	forUser, consent := state.IsForUser(request.Kind), &verdict.Consent
	consent.Confirm, consent.Approve = consent.Confirm || forUser, consent.Approve || !forUser
	*consent = consent.Replacing(subject.Consent)
	next := withTimers(api.Request{Kind: request.Kind, Deciders: decidersOf(request.Kind, *consent), Played: request.Played}, *consent)
	subject, err = c.step(subject, call.Edit{
		Arguments: edited.Call.Arguments, Verdict: verdict, Note: explainEdit(edited, decision.Comment), AfterUntrusted: c.task.Untrusted,
		Origins: edited.Call.Origins,
		Vote: call.PendingVote{
			Kind: request.Kind, Replaces: request.ID, By: by.Name, Comment: decision.Comment,
			Counts: verdict.Judgement != nil && MayDecide(by, next, *c.task) == nil,
		},
	})
	return cmp.Or(subject.Request, request.ID), err
}

// checkEditable holds an edit to the limits that the call was admitted with, and to those of the policy now.
func (c *change) checkEditable(subject call.Call, edited json.RawMessage) error {
	rules, err := c.env.Definitions.Policy()
	if err != nil {
		return err
	}
	editable := argpath.Common(subject.Editable, rules.Editable(subject.Tool, c.task.AgentOf(subject)))
	changed := text.Clip(strings.Join(subject.ChangedOutside(editable, edited), ", "), 500)
	switch {
	case changed == "":
		return nil
	case len(editable) == 0:
		return contracts.Errorf(contracts.Denied, "this call's arguments may not be edited; approve or reject it as it is")
	}
	return contracts.Errorf(contracts.Denied, "the edit changes %s, and only these may be edited: %s", changed, strings.Join(editable, ", "))
}

// proposeAgain binds and validates other arguments for a call. A refusal is its error.
func (c *change) proposeAgain(subject call.Call, arguments json.RawMessage) (admission.Proposal, error) {
	tool, err := c.toolOf(subject)
	if err != nil {
		return admission.Proposal{}, err
	}
	proposal := admission.Proposer{Task: *c.task, Bind: subject.Bound}.Propose(subject.ID, tool, arguments)
	if proposal = admission.CheckFiles(proposal, c.hasFile); proposal.Refusal != nil {
		return proposal, proposal.Refusal
	}
	return proposal, nil
}

// judgeEdit says whose consent a call would need with other arguments. A refusal is its error.
func (c *change) judgeEdit(subject call.Call, edited admission.Proposal) (call.Verdict, error) {
	subject = subject.Upgraded()
	subject.Arguments, subject.Judgement, subject.Given = edited.Call.Arguments, nil, call.Given{}
	subject.AfterUntrusted, subject.Origins = c.task.Untrusted, edited.Call.Origins
	verdict, err := admission.JudgeAsItIs(subject, edited.Tool, *c.task, view{c})
	if verdict.Refusal != nil {
		return verdict, verdict.Refusal
	}
	if verdict.Judgement == nil {
		verdict.Consent.Expires, verdict.Consent.Deciders = subject.Consent.Expires, subject.Consent.Deciders
		verdict.Consent.Remind, verdict.Consent.Escalation = subject.Consent.Remind, subject.Consent.Escalation
		verdict.Consent.SlackChannel = subject.Consent.SlackChannel
	}
	return verdict, err
}

func explainEdit(edited admission.Proposal, comment string) string {
	hidden := map[string]json.RawMessage{}
	for name := range edited.Call.Bound {
		hidden[name] = nil
	}
	shown, _ := edited.Tool.Schema.Bind(edited.Call.Arguments, hidden) // they have been validated
	note := "A person changed this call's arguments to " + text.Clip(string(shown), transcript.ExcerptBytes) +
		". What follows is about the changed call. The change was on purpose: do not retry the original."
	if comment != "" {
		note += " Their comment: " + comment
	}
	return note
}
