package query

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// RecordedCalls lists the calls that have come before the rules, oldest first. Those of a dry run or an evaluation are found only by their id.
func (s *Service) RecordedCalls(ctx context.Context, by CallFilter, page Page) (api.List[api.RecordedCall], error) {
	calls, err := s.record.Calls(ctx, by, page)
	list := api.List[api.RecordedCall]{Items: []api.RecordedCall{}, Next: calls.Next}
	if err != nil {
		return list, err
	}
	var task state.Task
	origins := tracer{service: s}
	for _, c := range calls.Items {
		if c.Purpose != "" || c.Arguments == nil || c.ToolVersion == 0 {
			continue // a look-up, an invalid call, or one to a built-in tool
		}
		if task.ID != c.Task {
			if task, err = s.record.Task(ctx, c.Task); errors.Is(err, contracts.NotFound) {
				continue // retention has taken it just now
			} else if err != nil {
				return list, err
			}
		}
		if !task.IsReal() && by.Call == "" {
			continue
		}
		recorded, err := s.recorded(ctx, c.Upgraded(), task)
		if err == nil {
			recorded.Origins, err = origins.asProposed(ctx, c, recorded, task, by.Origins)
		}
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, recorded)
	}
	return list, nil
}

func (s *Service) recorded(ctx context.Context, c call.Call, task state.Task) (r api.RecordedCall, err error) {
	r = api.RecordedCall{
		ID: c.ID, Task: c.Task, Tool: c.Tool, ProposedAt: record.TimeOfID(c.ID), Effect: c.Effect, Playbook: c.Kind == string(definition.KindPlaybook),
		Agent: task.AgentOf(c), User: task.User, Tenant: task.Tenant, Submitter: task.Submitter, Context: task.Context, Untrusted: c.AfterUntrusted,
		Arguments: c.Arguments, Facts: map[string]api.RecordedFact{},
		Confirm: c.Consent.Confirm, Deciders: c.Consent.Deciders, Ran: len(c.Attempts) > 0,
		Repeats: c.Repeats != "" || c.Judgement == nil && c.Consent.Reason != "", // an earlier release had no other reason
	}
	if c.State == call.Ended && !c.Counts() {
		r.NoEffectAt = c.Since
	}
	for name, fact := range c.Facts {
		if fact.IsKnown() && fact.Tool != "" {
			r.Facts[name] = api.RecordedFact{Tool: fact.Tool, Arguments: fact.Arguments, Result: fact.Result}
		}
	}
	if r.Judgement, err = s.judgementOf(ctx, c); err != nil {
		return r, err
	}
	if c.Consent.Needed() {
		requests, err := s.record.RequestsOf(ctx, c.Task)
		if err != nil {
			return r, err
		}
		addDecision(&r, slices.DeleteFunc(requests, func(request api.Request) bool { return request.Call != c.ID }))
	}
	version, err := s.catalog.Version(ctx, s.record.Reader, definition.RefOf(c.Kind, c.Tool, c.ToolVersion))
	if err != nil {
		return r, err
	}
	tool, err := version.Tool()
	if tool.Schema != nil {
		r.Decimals = tool.Schema.TextWhereNumbersFit(r.Arguments)
		if r.EditedArguments != nil {
			r.Decimals = append(r.Decimals, tool.Schema.TextWhereNumbersFit(r.EditedArguments)...)
		}
	}
	return r, err
}

// judgementOf also has one for a call from a release that kept none.
func (s *Service) judgementOf(ctx context.Context, c call.Call) (*api.Judgement, error) {
	switch {
	case c.Judgement != nil && c.Judgement.Action == string(policy.Allow) && c.Consent.Approve && c.Repeats == "":
		// A looser rule has come too late to spare the vote.
		return &api.Judgement{Action: string(policy.RequireApproval), Totals: c.Judgement.Totals}, nil
	case c.Judgement != nil || c.State != call.Ended || len(c.Facts) > 0:
		return c.Judgement, nil
	case c.Consent.Approve:
		return &api.Judgement{Action: string(policy.RequireApproval)}, nil
	case len(c.Attempts) > 0 || c.Succeeded || c.Consent.Confirm:
		return &api.Judgement{Action: string(policy.Allow)}, nil
	}
	if denied, err := s.record.EndedWith(ctx, c, contracts.Denied); !denied {
		return nil, err
	}
	return &api.Judgement{Action: string(policy.Deny)}, nil
}

// addDecision takes the call's requests, oldest first.
func addDecision(r *api.RecordedCall, requests []api.Request) {
	for _, request := range requests {
		if request.Status == api.Edited && r.EditedArguments == nil {
			asProposed(r, request)
		}
		if request.Kind != api.KindApproval {
			continue
		}
		if r.Decision != api.Edited {
			r.Decision = request.Status
		}
		if request.Rule != "" && r.Judgement != nil && r.Judgement.Rule == "" && r.Judgement.Action == string(policy.RequireApproval) {
			r.Judgement = judgementOn(request, r.Judgement.Action)
		}
	}
}

// asProposed takes from the first request that was edited what the call itself no longer has.
func asProposed(r *api.RecordedCall, first api.Request) {
	r.Arguments, r.EditedArguments = first.Arguments, r.Arguments
	facts := map[string]api.RecordedFact{}
	for name, result := range first.Facts {
		facts[name] = api.RecordedFact{Tool: r.Facts[name].Tool, Result: result}
	}
	if r.Facts = facts; first.Kind == api.KindApproval {
		r.Judgement, r.Deciders = judgementOn(first, string(policy.RequireApproval)), first.Deciders
	}
}

func judgementOn(request api.Request, action string) *api.Judgement {
	return &api.Judgement{Action: action, Rule: request.Rule, PolicyVersion: request.PolicyVersion, Reason: request.Reason, Totals: request.Totals}
}
