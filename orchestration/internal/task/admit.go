package task

import (
	"errors"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/policy"
	"callyard.dev/callyard/orchestration/internal/record"
)

// proposal is a call that a model or a direct caller would like to make, and what validation found.
type proposal struct {
	call    call.Call
	refusal *contracts.Error
	// answers is the user's message that the model was answering. It is 0 if no model proposed the call.
	answers int64
	// needsWorkers refuses the call if it would have to wait for a worker to start.
	needsWorkers bool
}

// proposer is whoever chooses calls: a model, a playbook, an approver who edits, or a direct caller.
type proposer struct {
	task  record.Task
	tools toolbox
	bind  Bindings
	// written, for a model, says whether a tool was sent to it in strict mode.
	written func(tool) (strict bool)
}

// propose binds and validates a call. It needs no transaction, so that large arguments hold up nobody else.
func (by proposer) propose(name string, arguments []byte) proposal {
	p := proposal{call: call.Call{ID: record.NewID("call"), Tool: text.Clip(text.Line(name), 100), State: call.Proposed}}
	tool, ok := by.tools[by.tools.alias(name)]
	if !ok {
		p.refusal = contracts.Errorf(contracts.UnknownTool, "There is no tool %q. The tools you may use are: [%s].",
			p.call.Tool, strings.Join(by.tools.names(), ", "))
		return p
	}
	p.call.Tool, p.call.ToolVersion, p.call.Terms = tool.Name, tool.version, call.TermsOf(tool.Tool.Tool)
	arguments, err := by.bind.apply(by.task, tool, arguments)
	if err == nil && by.written != nil {
		p.call.Arguments, err = tool.Schema.CheckWritten(arguments, by.written(tool))
	} else if err == nil {
		p.call.Arguments, err = tool.Schema.Check(arguments)
	}
	if err != nil && !errors.As(err, &p.refusal) {
		p.refusal = contracts.Errorf(contracts.InvalidArguments, "The call was not run, because its arguments do not fit %s:\n%v", name, err)
	}
	return p
}

// admit is the one way into execution. It applies policy and stores the final
// bytes. A call that is refused gets its result at once.
func (c *change) admit(p proposal) (err error) {
	p.call.Task, p.call.Trace = c.Task.ID, c.Task.Turn.Trace
	verdict := call.Admit{Refusal: p.refusal}
	if p.refusal == nil {
		if verdict, err = c.judge(p); err != nil {
			return err
		}
	}
	c.InsertCall(p.call)
	_, err = c.apply(p.call, verdict)
	return err
}

func (c *change) judge(p proposal) (call.Admit, error) {
	proposed := p.call
	if _, own := builtIns[proposed.Tool]; own {
		return call.Admit{}, nil
	}
	rules, err := c.service.catalog.rules(c.Context(), c.Reader)
	if err != nil {
		return call.Admit{}, err
	}
	action := policy.Decide(rules, policy.Subject{Tool: proposed.Tool, Effect: proposed.Effect, Agent: c.Task.Agent})
	if action == policy.Deny {
		return call.Admit{Refusal: contracts.Errorf(contracts.Denied, "Policy denies this call to %s, so it was not run.", proposed.Tool)}, nil
	}
	if c.Task.DryRun && proposed.Effect != contracts.Read {
		return call.Admit{Preview: true, NeedsApproval: action != policy.Allow}, nil
	}
	if p.needsWorkers {
		if workers, err := c.CountWorkers(c.Context(), proposed.Tool); workers == 0 {
			return call.Admit{Refusal: contracts.Errorf(contracts.NoWorkers,
				"The call was not run: %s is unavailable, because it has no workers at the moment.", proposed.Tool)}, err
		}
	}
	var repeats string
	if p.answers > 0 && proposed.Effect != contracts.Read {
		repeats, err = c.repeats(proposed, p.answers)
	}
	return call.Admit{NeedsApproval: action != policy.Allow || repeats != "", Reason: repeats}, err
}

// repeats says why a call may repeat an effect, if it may. The call id guards
// against a repeat by Callyard, but a model can ask again under a new one.
func (c *change) repeats(proposed call.Call, since int64) (reason string, err error) {
	open, err := c.OpenCalls(c.Context(), c.Task.ID)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(open, func(o call.Call) bool { return o.Tool == proposed.Tool && o.State == call.Unknown }) {
		return "An earlier call to this tool may have taken effect, and is not settled yet.", nil
	}
	twins, err := c.Twins(c.Context(), proposed, since)
	if slices.ContainsFunc(twins, func(t call.Call) bool { return len(t.Attempts) > 0 || t.State != call.Ended }) {
		return "The model has already made an identical call since the user's last message.", err
	}
	return "", err
}
