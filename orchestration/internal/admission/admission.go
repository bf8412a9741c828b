// Package admission decides whether a proposed call may run, and whose consent it needs first.
//
// Every call takes the same stages, whoever proposes it: a model, a playbook, an approver who edits, or a direct caller.
package admission

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/argpath"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// checks need only the call and its task, so they run before the task is locked, where large arguments hold up nobody else.
var checks = []func(Proposer, *Proposal){
	bind,
	validate,
}

// stages judge a valid call, in this order, until one has the last word.
var stages = []func(*judgement) (last bool){
	skipBuiltIn,
	applyPolicy,
	previewDryRun,
	skipPlaybook,
	requireWorkers,
	catchRepeats,
}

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

// Task is what the stages can know of a call's task.
type Task interface {
	Open() state.Open
	Definitions() definition.Set
	Workers(tool string) int
	// IdenticalCalls returns the calls of the same identity whose state has changed since an event.
	IdenticalCalls(to call.Call, since int64) []call.Call
}

// judgement is a proposal on its way through the stages.
type judgement struct {
	Proposal
	task    state.Task
	known   Task
	rules   policy.Policy
	verdict call.Admit
}

// Judge returns the call with its terms, and what must happen before it may run.
func Judge(p Proposal, task state.Task, known Task) (call.Call, call.Admit, error) {
	rules, err := known.Definitions().Policy()
	if err != nil {
		return call.Call{}, call.Admit{}, err
	}
	p.Call.Terms = call.TermsOf(Marked(p.Tool, known.Definitions(), rules, task.Agent))
	p.Call.Editable = argpath.Common(p.Call.Editable, rules.Editable(p.Call.Tool, task.Agent))
	if p.Refusal != nil {
		return p.Call, call.Admit{Refusal: p.Refusal}, nil
	}
	j := judgement{Proposal: p, task: task, known: known, rules: rules}
	for _, stage := range stages {
		if stage(&j) {
			break
		}
	}
	return j.Call, j.verdict, nil
}

func (j *judgement) refuse(refusal *contracts.Error) (last bool) {
	j.verdict = call.Admit{Refusal: refusal}
	return true
}
