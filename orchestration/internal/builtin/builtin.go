// Package builtin holds the tools that Callyard runs itself, in the change that admits their call.
package builtin

import (
	"encoding/json"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// all has the built-in tools by name. Each one's file registers it.
var all = map[string]tool{}

// tool is how a built-in tool is written. Policy does not judge its calls.
type tool struct {
	name, description string
	// properties and required are those of its JSON Schema.
	properties, required string
	// run returns what happens to the call next. A *contracts.Error is the call's result.
	run func(Task, call.Call) (call.Input, error)
	// offered says when a model may call it. By default, that is when the agent names it in full:
	// a glob was not written with the built-in tools in mind.
	offered func(definition.Agent, state.Task) bool
	// expires, if set, bounds its wait for a person.
	expires func(definition.Agent) time.Duration

	// yields lets a tool or a playbook have the name, as an earlier release did.
	yields bool

	compiled definition.Tool
}

// Task is what a built-in tool can know of its task, and do to it.
type Task interface {
	Now() time.Time
	Open() state.Open
	// Excerpt returns part of the result of one of the task's calls.
	Excerpt(call string, offset int) (string, error)
	CancelReminder(id string) error
	// ToolForModel returns what a model means by a name.
	ToolForModel(name string) (definition.Tool, error)
	// Offer adds tools to those of the conversation under a call.
	Offer(under string, found []string)
	// BeginConversation has the model answer a prompt under a playbook's step.
	BeginConversation(step call.Call, prompt string) error
}

// typed gives a tool's function its arguments as a struct.
func typed[Args any](run func(Task, call.Call, Args) (call.Input, error)) func(Task, call.Call) (call.Input, error) {
	return func(task Task, subject call.Call) (call.Input, error) {
		var args Args
		if err := json.Unmarshal(subject.Arguments, &args); err != nil {
			return nil, contracts.Errorf(contracts.InvalidArguments, "%v", err)
		}
		return run(task, subject, args)
	}
}

func register(tools ...tool) {
	for _, t := range tools {
		parameters := `{"type":"object","properties":{` + t.properties + `},"required":[` + t.required + `],"additionalProperties":false}`
		checked, err := schema.NewTool(contracts.Tool{Name: t.name, Description: t.description, Effect: contracts.Read, Parameters: json.RawMessage(parameters)})
		if err != nil {
			panic(err)
		}
		t.compiled = definition.Tool{Tool: checked}
		all[t.name] = t
	}
}

// Has reports whether the name is taken by a built-in tool.
func Has(name string) bool {
	_, taken := Find(name)
	return taken
}

// Find returns the definition of the built-in tool that has taken the name.
func Find(name string) (_ definition.Tool, found bool) {
	t, found := all[name]
	return t.compiled, found && !t.yields
}

// Version returns a built-in tool's definition, if ref names one.
func Version(ref definition.Ref) (_ definition.Tool, found bool) {
	t, found := all[ref.Name]
	return t.compiled, found && (!t.yields || ref.Version == 0)
}

// Runs reports whether a call is to a built-in tool.
func Runs(subject call.Call) bool {
	_, found := Version(definition.RefOf(subject.Kind, subject.Tool, subject.ToolVersion))
	return found
}

// Offered names, in no order, the built-in tools that an agent's model may call in a task.
func Offered(agent definition.Agent, task state.Task) (names []string) {
	for name, t := range all {
		if t.offered == nil && slices.Contains(agent.Tools, name) || t.offered != nil && t.offered(agent, task) {
			names = append(names, name)
		}
	}
	return names
}

// Expiry is how long an agent lets a call to the tool wait for a person. With 0, that is for ever.
func Expiry(name string, agent definition.Agent) time.Duration {
	if expires := all[name].expires; expires != nil {
		return expires(agent)
	}
	return 0
}

// Run returns what happens next to a queued call to a built-in tool.
func Run(task Task, subject call.Call) (call.Input, error) {
	return all[subject.Tool].run(task, subject)
}
