package lifecycle

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/undo"
)

// Undo begins a task that takes back what another has done. It is one call, whose steps are those of the plan.
type Undo struct{ Plan []playbook.Reversal }

func (in Undo) apply(c *change) error {
	c.record(&api.UndoStarted{Task: c.task.Undoes, UndoTask: c.task.ID, Submitter: c.task.Submitter})
	whole := call.Call{
		ID: c.env.NewID("call"), State: call.Proposed, Tool: undo.Tool.Name, Kind: undo.Kind, Arguments: jsonx.Must(map[string]string{"task": c.task.Undoes}),
	}
	c.saveRun(whole.ID, new(playbook.StartUndo(c.task.Undoes, in.Plan)))
	return Call{admission.Proposal{Call: whole, Tool: undo.Tool}}.apply(c)
}

// NoteUndo tells a task that another has begun to undo it.
type NoteUndo struct{ UndoTask, Submitter string }

func (in NoteUndo) apply(c *change) error {
	if !c.task.Erased { // its events may hold nothing but what erasure keeps
		c.record(&api.UndoStarted{Task: c.task.ID, UndoTask: in.UndoTask, Submitter: in.Submitter})
	}
	return nil
}

// undoExecutor is the [playbookExecutor] for a run that has been planned already.
type undoExecutor struct{}

func (undoExecutor) takes(_ *change, subject call.Call) (bool, error) { return isUndo(subject), nil }

func (undoExecutor) execute(c *change, subject call.Call) ([]call.Input, error) {
	c.afterwards(func() error { return c.resumePlaybook(subject.ID) })
	return []call.Input{call.AwaitSteps{}}, nil
}

func isUndo(subject call.Call) bool { return subject.Kind == undo.Kind }

// undoByRule returns nil unless a step has changed something, and policy says how to take that back.
func (c *change) undoByRule(step call.Call, report call.Report) (func() (*playbook.Invocation, error), error) {
	rules, err := c.env.Definitions.Policy()
	if err != nil || report.Error != nil || step.Effect == contracts.Read || !rules.HasUndo(step.Tool, c.task.AgentOf(step)) {
		return nil, err
	}
	_, subject, err := c.policyFor(step)
	return func() (*playbook.Invocation, error) { return undo.ByRule(rules, subject, report.Result) }, err
}
