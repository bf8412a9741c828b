// Package admission decides whether a proposed call may run, and whose consent it needs first.
//
// Every call takes the same stages, whoever proposes it: a model, a playbook, an approver who edits, or a direct caller.
package admission

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// checks need only the call and its task, so they run before the task is locked, where large arguments hold up nobody else.
var checks = []func(Proposer, *Proposal){
	bind,
	validate,
}

// stages judge a valid call, in this order, until one has the last word. The call takes them again after each wait.
var stages = []stage{
	skipCallyardsOwn,
	traceOrigins,
	denyEarly,
	checkConnection,
	requireWorkers,
	catchRepeats,
	gatherFacts,
	readTotals,
	applyPolicy,
	previewDryRun,
	awaitConnection,
	seekConsent,
	awaitTurn,
}

type stage func(*judgement) (last bool)

// Proposal is a call that somebody would like to make.
type Proposal struct {
	Call call.Call
	Tool definition.Tool
	// Refusal is set once the call has failed a check.
	Refusal *contracts.Error

	// Answers is the user's message that the model was answering. It is 0 if no model is behind the call.
	Answers int64
	// NeedsWorkers refuses the call if it would have to wait for a worker to start.
	NeedsWorkers bool
	// Expires bounds the wait of a built-in tool for a person.
	Expires time.Duration
}

// Proposer is whoever chooses calls.
type Proposer struct {
	Task state.Task
	Bind definition.Bindings
	// Model says that a model has written the arguments.
	Model bool
	// CalledAs is the proposer's name for the tool, if it has one of its own.
	CalledAs string
}

// Propose binds and validates a call.
func (by Proposer) Propose(id string, tool definition.Tool, arguments []byte) Proposal {
	p := Proposal{Tool: tool, Call: call.Call{
		ID: id, State: call.Proposed, Tool: tool.Name, ToolVersion: tool.Version, Bound: by.Bind, Arguments: arguments,
	}}
	if tool.Kind != definition.KindTool {
		p.Call.Kind = string(tool.Kind)
	}
	for _, check := range checks {
		if check(by, &p); p.Refusal != nil {
			p.Call.Arguments = nil
			break
		}
	}
	return p
}
