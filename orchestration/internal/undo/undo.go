// Package undo plans how to take back what a task has done. The playbook package runs the plan.
package undo

import (
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Kind tells the one call of an undo task from a call to a worker's tool of the same name.
const Kind = "undo"

// Tool is what an undo task calls. The undo calls are its steps.
var Tool = func() definition.Tool {
	tool, err := schema.NewTool(contracts.Tool{Name: "undo", Description: "Takes back what a task has done.", Effect: contracts.Write})
	if err != nil {
		panic(err)
	}
	return definition.Tool{Tool: tool}
}()

// Made is a call that has been started to take another back.
type Made struct {
	Call, Tool, Task string
	Undoes           string
	Impact           call.Impact
}

// History is what a task has done.
type History struct {
	Task  state.Task
	Calls []call.Call
	// AttemptsEnded has the task's attempt.ended events, in order.
	AttemptsEnded []api.Event
	// Proposed has its call.proposed events, if it has been erased.
	Proposed []api.Event
	// Made has the calls of earlier undo tasks.
	Made []Made
}

// Record has what is too large to load for every call.
type Record interface {
	Tool(of call.Call) (definition.Tool, error)
	Run(call string) (playbook.Run, error)
	Result(call string) (json.RawMessage, error)
}

// Check refuses a task that cannot be undone at all, or not yet.
func Check(task state.Task) error {
	switch {
	case task.Undoes != "":
		return contracts.Errorf(contracts.Conflict, "%s is itself an undo, which cannot be undone; to try again what it has left, undo %s", task.ID, task.Undoes)
	case !task.Turn.Status.Ended():
		return contracts.Errorf(contracts.Conflict, "%s is still %s; cancel it first, or wait until it has ended", task.ID, task.Turn.Status)
	}
	return nil
}

// ByRule returns the undo that policy has for a call. A rule must have one.
func ByRule(rules policy.Policy, subject policy.Subject, result json.RawMessage) (*playbook.Invocation, error) {
	undo, err := rules.Undo(subject, result)
	if err != nil {
		return nil, err
	}
	return &playbook.Invocation{Call: undo.Call, Args: undo.Args, Editable: undo.Editable}, nil
}
