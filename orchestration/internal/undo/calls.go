package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

const maxReasonBytes = 2000

// addAll plans for calls under one parent. If that is a playbook, run is how it has ended.
func (p *planner) addAll(calls []call.Call, run *playbook.Runner) error {
	for _, c := range calls {
		if err := p.add(c, run); err != nil {
			return err
		}
	}
	return nil
}

// add plans for a call as a whole, or else for the calls under it.
func (p *planner) add(c call.Call, run *playbook.Runner) error {
	hasOwnUndo := run != nil && run.Program.HasOwnUndo(c.Step, c.Tool)
	isPlaybook, writes := c.Kind == string(definition.KindPlaybook), c.Effect != contracts.Read
	switch made, impact := p.madeFor(c, hasOwnUndo), c.Impact(); {
	case made.Impact != call.NoImpact:
		p.addMade(c, made)
	case (writes || hasOwnUndo) && (c.State != call.Ended || impact == call.MayHave):
		p.addUnsettled(c)
	case impact == call.HasImpact && hasOwnUndo:
		return p.addOwn(c, *run)
	case impact == call.HasImpact && writes && p.rules.HasUndo(c.Tool, p.Task.AgentOf(c)) && !p.isPartlyUndone(c):
		return p.addByRule(c)
	case isPlaybook:
		return p.addSteps(c)
	case impact == call.HasImpact && writes && c.Kind != string(definition.KindAgent):
		p.addObstacle(c, api.UndoNotDeclared, fmt.Sprintf("No rule declares an undo for %s.", c.Tool))
	default:
		return p.addAll(p.under[c.ID], nil) // those of an agent, or of a step that asks the model
	}
	return nil
}

func (p *planner) addSteps(of call.Call) error {
	if len(p.under[of.ID]) == 0 {
		return nil
	}
	tool, toolErr := p.record.Tool(of)
	run, err := p.record.Run(of.ID)
	if err = cmp.Or(toolErr, err); err != nil {
		return err
	}
	return p.addAll(p.under[of.ID], &playbook.Runner{Run: &run, Program: tool.Program, Task: playbook.Task{Context: p.Task.Context, User: p.Task.User, Tenant: p.Task.Tenant}})
}

// undoStepFor returns the call with which a failed playbook has tried to take a step back, or the zero call.
func (p *planner) undoStepFor(c call.Call, hasOwnUndo bool) call.Call {
	step := p.undoSteps[stepOf{c.Parent, playbook.UndoLabel(c.Step)}]
	// That of an earlier release has only its label to say which call it undoes.
	if step.ID != "" && step.Undoes == "" && hasOwnUndo && c.Succeeded {
		return step
	}
	return p.undoing[c.ID]
}

func (p *planner) madeFor(c call.Call, hasOwnUndo bool) Made {
	step := p.undoStepFor(c, hasOwnUndo)
	return cmp.Or(p.made[c.ID], Made{Call: step.ID, Tool: step.Tool, Task: p.Task.ID, Impact: step.Impact()})
}

// isPartlyUndone keeps a rule that was added for a playbook from undoing again what was undone step by step.
func (p *planner) isPartlyUndone(c call.Call) bool {
	return slices.ContainsFunc(p.under[c.ID], func(step call.Call) bool {
		return p.made[step.ID].Call != "" || p.undoing[step.ID].Impact() != call.NoImpact || p.isPartlyUndone(step)
	})
}

func (p *planner) addMade(c call.Call, made Made) {
	entry := entryOf(c)
	entry.Status, entry.UndoTool, entry.UndoCall = api.UndoDoneBefore, made.Tool, made.Call
	if made.Impact == call.MayHave {
		entry.Status = api.UndoUnknownOutcome
		entry.Reason = fmt.Sprintf("Its undo, %s of %s, has started and may have taken effect, so it is not made again unless it is settled as failed.", made.Call, made.Task)
	}
	p.plan = append(p.plan, playbook.Reversal{UndoEntry: entry})
}

func (p *planner) addUnsettled(c call.Call) {
	switch {
	case !c.Lease.IsZero():
		p.addObstacle(c, api.UndoStillRunning, "A worker is still running it. Undo the task again once it has ended.")
	case c.State == call.Accepted:
		p.addObstacle(c, api.UndoStillRunning, "It has been accepted. Undo the task again once its outcome has come.")
	case c.State == call.Unknown:
		p.addObstacle(c, api.UndoUnknownOutcome, "It is not known whether it took effect. Undo the task again once that is settled.")
	default:
		p.addObstacle(c, api.UndoStillRunning, "It is still under way. Cancel the task, or undo it again once the call has ended.")
	}
}

func (p *planner) addOwn(c call.Call, run playbook.Runner) error {
	if !c.Succeeded {
		p.addUndo(c, nil, errors.New("it was settled as failed before its worker reported success, so its result was not kept"))
		return nil
	}
	result, err := p.result(c)
	if err != nil {
		return err
	}
	undo, fault := run.OwnUndo(c.Step, c.Slot, result)
	// The run of an earlier release has dropped an undo that failed, and only the call still has it.
	if tried := p.undoStepFor(c, true); fault != nil && len(tried.Arguments) > 0 {
		undo, fault = &playbook.Invocation{Call: tried.Tool, Args: tried.Arguments, Editable: tried.Editable}, nil
	}
	p.addUndo(c, undo, fault)
	return nil
}

func (p *planner) addByRule(c call.Call) error {
	tool, toolErr := p.record.Tool(c)
	result, err := p.result(c)
	if err = cmp.Or(toolErr, err); err != nil {
		return err
	}
	undo, fault := ByRule(p.rules, admission.SubjectOf(c, tool, p.Task), result)
	p.addUndo(c, undo, fault)
	return nil
}

func (p *planner) result(of call.Call) (json.RawMessage, error) {
	if !of.Succeeded {
		return json.RawMessage("null"), nil
	}
	return p.record.Result(of.ID)
}

func (p *planner) addUndo(c call.Call, undo *playbook.Invocation, fault error) {
	if fault != nil {
		p.addObstacle(c, api.UndoBadArguments, "The arguments of its undo cannot be filled in: "+text.Clip(fault.Error(), maxReasonBytes))
		return
	}
	entry := entryOf(c)
	entry.Status, entry.UndoTool = api.UndoPlanned, undo.Call
	p.plan = append(p.plan, playbook.Reversal{UndoEntry: entry, Undo: undo, Inherited: playbook.Inherited{Bound: c.Bound, Sensitive: c.Sensitive}})
}

func (p *planner) addObstacle(c call.Call, status api.UndoStatus, reason string) {
	entry := entryOf(c)
	entry.Status, entry.Reason = status, reason
	p.plan = append(p.plan, playbook.Reversal{UndoEntry: entry})
}

func entryOf(c call.Call) api.UndoEntry { return api.UndoEntry{Call: c.ID, Tool: c.Tool, Step: c.Step} }
