package lifecycle

import (
	"encoding/json"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// A playbook moves on in the change that ends one of its calls, so a crash finds it between two steps.
// Calls that end at once, as denied ones do, could then hold the task's lock for minutes. So a change makes
// only so many moves, and fewer in a run with much data, which each move reads again.
const (
	maxPlaybookWork = 8
	bytesPerWork    = 16 << 10
)

// playbookExecutor runs a playbook, whose steps are calls under its own.
type playbookExecutor struct{}

func (playbookExecutor) takes(_ *change, subject call.Call) (bool, error) {
	return isPlaybook(subject), nil
}

func (playbookExecutor) execute(c *change, subject call.Call) ([]call.Input, error) {
	if err := c.checkNesting(subject); err != nil {
		return nil, err
	}
	c.saveRun(subject.ID, new(playbook.Start(subject.Arguments)))
	c.afterwards(func() error { return c.resumePlaybook(subject.ID) })
	return []call.Input{call.AwaitSteps{}}, nil
}

func isPlaybook(subject call.Call) bool { return subject.Kind == string(definition.KindPlaybook) }

func (c *change) runnerOf(subject call.Call) (playbook.Runner, error) {
	run, err := c.run(subject.ID)
	if err != nil {
		return playbook.Runner{}, err
	}
	tool, err := c.toolOf(subject)
	return playbook.Runner{Run: run, Program: tool.Program, Task: playbook.Task{
		Context: c.task.Context, User: c.task.User, Tenant: c.task.Tenant, DryRun: c.task.DryRun,
		Bound: definition.Bindings(subject.Bound).Names(), Approved: subject.Consent.Approve,
		Allows: func(input json.RawMessage) bool { return c.allowsCorrection(subject, input) },
	}}, err
}

// allowsCorrection reports whether policy would have let a playbook start with other inputs, and no approval.
func (c *change) allowsCorrection(subject call.Call, input json.RawMessage) bool {
	corrected, err := c.proposeAgain(subject, input)
	if err != nil {
		return false
	}
	// The call has been counted and locked with the inputs that it had.
	if len(subject.Locks) > 0 || admission.ReadsOrMovesTotal(subject, *c.task, c.env.Definitions) {
		return false
	}
	verdict, err := c.judgeEdit(subject, corrected)
	return err == nil && verdict.Judgement != nil && !verdict.Consent.Approve
}

// withRunner does nothing if the playbook has ended.
func (c *change) withRunner(id string, use func(call.Call, playbook.Runner) error) error {
	subject, err := c.call(id)
	if err != nil || subject.State != call.Steps {
		return err
	}
	runner, err := c.runnerOf(subject)
	if err != nil {
		return err
	}
	return use(subject, runner)
}

func (c *change) resumePlaybook(id string) error {
	return c.withRunner(id, func(subject call.Call, runner playbook.Runner) error {
		subject, err := c.step(subject, call.Resume{})
		if err != nil {
			return err
		}
		return c.movePlaybook(subject, runner)
	})
}

// finishStep gives a run the result of one of its calls.
func (c *change) finishStep(step call.Call, report call.Report) error {
	return c.withRunner(step.Parent, func(subject call.Call, runner playbook.Runner) error {
		byRule, err := c.undoByRule(step, report)
		if err != nil {
			return err
		}
		ended := playbook.Ended{Slot: step.Slot, Call: step.ID, Result: report.Result, Error: report.Error, UndoByRule: byRule}
		if isPlaybook(step) && len(step.Attempts) > 0 {
			if ended.Inner, err = c.run(step.ID); err != nil {
				return err
			}
		}
		runner.Finish(ended)
		if c.playbookWork < maxPlaybookWork {
			return c.movePlaybook(subject, runner)
		}
		c.saveRun(subject.ID, runner.Run)
		_, err = c.step(subject, call.Yield{})
		return err
	})
}

// movePlaybook makes the calls that a run wants next, or ends it.
func (c *change) movePlaybook(subject call.Call, runner playbook.Runner) (err error) {
	c.playbookWork += 1 + (len(runner.Input)+len(c.task.Context)+runner.Bytes)/bytesPerWork
	actions, end := runner.Next()
	c.saveRun(subject.ID, runner.Run)
	for _, action := range actions {
		if err := c.takeStep(subject, action); err != nil {
			return err
		}
	}
	if end != nil {
		_, err = c.step(subject, call.Conclude{Result: end.Output, Error: end.Error, Note: end.Note})
	}
	return err
}

// takeStep sends a step's call down the ordinary path.
func (c *change) takeStep(parent call.Call, action playbook.Action) (err error) {
	tool, builtIn := builtin.Find(action.Tool)
	if !builtIn {
		tool, err = c.toolOr(c.env.Definitions.ToolOrPlaybook, action.Tool)
	} else if action.Expires == 0 {
		action.Expires, err = c.agentsExpiry(parent, action.Tool)
	}
	refusal := action.Fault
	if err != nil && !errors.As(err, &refusal) {
		return err
	}
	id := c.env.NewID("call")
	p := admission.Proposal{Call: call.Call{ID: id, Tool: action.Tool, ToolVersion: tool.Version, State: call.Proposed}, Refusal: refusal}
	if action.Bound == nil {
		action.Bound = parent.Bound
	}
	if refusal == nil {
		p = admission.Proposer{Task: *c.task, Bind: action.Bound}.Propose(id, tool, action.Arguments)
	}
	if parent.Step != "" {
		p.Call.OuterRun = parent.Run()
	}
	p.Call.Undoes, p.Call.Sensitive, p.Call.Fixed = action.Undoes, action.Sensitive, action.Fixed
	p.Call.Parent, p.Call.Step, p.Call.Slot, p.Call.Delay, p.Call.Trace = parent.ID, action.Label, action.Slot, action.Delay, parent.Trace
	p.Call.Editable, p.Expires, p.Answers = action.Editable, action.Expires, c.task.Turn.UserMessage
	return c.admit(p)
}

// agentsExpiry is how long the agent that has called a playbook, if one has, lets a built-in tool wait.
func (c *change) agentsExpiry(run call.Call, tool string) (time.Duration, error) {
	agent, err := c.agentAbove(run)
	if errors.Is(err, contracts.UnknownAgent) {
		return 0, nil
	}
	return builtin.Expiry(tool, agent.Agent), err
}

// progressOf says what a playbook leaves behind when it is cancelled. No call starts after a cancel, so nothing is undone.
func (c *change) progressOf(subject call.Call, open []call.Call) (string, error) {
	if !isPlaybook(subject) && !isUndo(subject) || subject.State != call.Steps {
		return "", nil
	}
	run, err := c.run(subject.ID)
	if err != nil {
		return "", err
	}
	progress := run.Progress()
	for _, step := range open {
		if step.Parent == subject.ID && len(step.Attempts) > 0 {
			progress += " Step " + step.Step + " had begun, and may have taken effect."
		}
	}
	return progress, nil
}
