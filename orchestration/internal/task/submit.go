package task

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/evaluation"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Submit starts a conversation, and returns the task's id.
func (s *Service) Submit(ctx context.Context, caller Caller, in api.NewTask) (string, error) {
	in, err := withToken(caller.Principal, in)
	if err == nil {
		caller, err = caller.For(in.Tenant)
	}
	if err != nil {
		return "", err
	}
	task, err := NewTask(caller, in.Origin)
	if err = cmp.Or(maySubmit(caller, in), err); err != nil {
		return s.EarlierOr(ctx, caller, in, err)
	}
	task.Agent = text.Line(in.Agent)
	var inlineTools []contracts.Tool
	if given := in.Evaluation; given != nil {
		task.Evaluation = &state.Evaluation{Run: given.Run, Granted: caller.Tools, StopAtCalls: given.StopAtCalls, Bare: given.Bare, IgnorePolicy: given.IgnorePolicy}
		if task.Evaluation.Sandbox, err = s.sandbox(caller, task, given.Sandbox); err == nil {
			inlineTools, err = evaluation.InlineTools(given.Tools)
		}
		if err != nil {
			return s.EarlierOr(ctx, caller, in, err)
		}
	}
	return IDOrEarlier(task.ID, s.committer.Create(ctx, task, func(tx *commit.Tx) error {
		if err := s.Accept(tx, caller, in); err != nil {
			return err
		}
		input := lifecycle.Submit{By: caller.Principal, NewMessage: in.NewMessage, Evaluation: in.Evaluation, InlineTools: map[string]int{}}
		for _, tool := range inlineTools {
			ref, err := tx.StoreVersion(definition.KindInlineTool, tool.Name, tool)
			if err != nil {
				return err
			}
			input.InlineTools[tool.Name] = ref.Version
		}
		_, err := tx.Apply(input)
		return err
	}))
}

// maySubmit keeps an evaluator from real tasks, and everyone else from evaluations.
func maySubmit(caller Caller, in api.NewTask) error {
	if in.Evaluation == nil {
		return caller.Needs(access.Submit)
	}
	if err := caller.Needs(access.Evaluate); err != nil {
		return err
	}
	// Canned results and instructions can steer a real call anywhere, so it needs the rights of a call with no model.
	for _, tool := range in.Evaluation.Run {
		if caller.Reach(access.Submit) == access.None || !caller.MayCall(tool) {
			return contracts.Errorf(contracts.Forbidden, "%s may not call %q, so their evaluation may not run it", caller.Name, tool)
		}
	}
	return nil
}

// Send adds a message to a task. If the task is under way, the model reads it in its next round.
func (s *Service) Send(ctx context.Context, caller Caller, id string, in api.NewMessage) error {
	if err := checkFromEndUser(caller.Principal, in, "input"); err != nil {
		return err
	}
	return ignoreRepeat(s.committer.Update(ctx, id, func(tx *commit.Tx) error {
		// An erased task refuses the message itself, which trying again would not mend.
		if !tx.Task.Erased {
			if err := s.Accept(tx, caller, []any{id, in}); err != nil {
				return err
			}
		}
		_, err := tx.Apply(lifecycle.Message{By: caller.Principal, NewMessage: in})
		return err
	}))
}

// Call starts a task that is one call with no model, and returns the task's id.
func (s *Service) Call(ctx context.Context, caller Caller, in api.NewCall) (string, error) {
	caller, err := caller.For(in.Tenant)
	if err != nil {
		return "", err
	}
	task, input, err := s.NewCall(ctx, caller, in)
	if err != nil {
		return s.EarlierOr(ctx, caller, in, err)
	}
	return IDOrEarlier(task.ID, s.committer.Create(ctx, task, func(tx *commit.Tx) error {
		if err := s.Accept(tx, caller, in); err != nil {
			return err
		}
		_, err := tx.Apply(input)
		return err
	}))
}

// NewCall checks a call with no model. Bad input leaves no task behind. A denial by policy does, for the audit.
func (s *Service) NewCall(ctx context.Context, caller Caller, in api.NewCall) (task state.Task, input lifecycle.Call, err error) {
	if task, err = NewTask(caller, in.Origin); err != nil {
		return task, input, err
	}
	if !caller.MayCall(in.Tool) {
		return task, input, contracts.Errorf(contracts.Forbidden, "%s may not call the tool %q", caller.Name, in.Tool)
	}
	if task.Evaluation, err = s.inSandbox(caller, task, in); err != nil {
		return task, input, err
	}
	if string(in.Arguments) == "null" {
		in.Arguments = nil
	}
	inForce, err := s.query.InForce(ctx)
	if err != nil {
		return task, input, err
	}
	tool, err := inForce.PlaybookOrTool(in.Tool)
	if err != nil {
		return task, input, err
	}
	input.Proposal = admission.Proposer{Model: caller.IsModel}.Propose(record.NewID("call"), tool, in.Arguments)
	input.Proposal.Call.ByCallersModel = caller.IsModel
	if refusal := input.Proposal.Refusal; refusal != nil {
		return task, input, refusal
	}
	return task, input, nil
}

// NewTask checks on whose behalf a task is to run, and returns one that is not stored yet.
func NewTask(caller Caller, origin api.Origin) (state.Task, error) {
	if !record.Storable(origin.User) {
		return state.Task{}, contracts.Errorf(contracts.Invalid, "user must not hold a NUL character")
	}
	if string(origin.Context) == "null" {
		origin.Context = nil
	}
	if err := schema.CheckObject(origin.Context); err != nil {
		return state.Task{}, contracts.Errorf(contracts.Invalid, "context: %v", err)
	}
	if _, err := time.LoadLocation(origin.TimeZone); err != nil || origin.TimeZone == "Local" {
		return state.Task{}, contracts.Errorf(contracts.Invalid, "time_zone is a name such as Europe/Berlin, not %q", origin.TimeZone)
	}
	tenant, err := caller.TenantFor(origin.Tenant)
	if err != nil {
		return state.Task{}, err
	}
	return state.Task{
		ID: record.NewID("task"), Submitter: caller.Name, Tenant: tenant,
		User: origin.User, Context: origin.Context, TimeZone: origin.TimeZone, DryRun: origin.DryRun,
	}, nil
}
