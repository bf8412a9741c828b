// Package toolnames names the orchestrator's built-in tools, also for the
// commands that check a file with no orchestrator. The API does not list them.
package toolnames

import "slices"

// The built-in tools that other code speaks of.
const (
	AskUser        = "ask_user"
	Handoff        = "handoff"
	SetReminder    = "set_reminder"
	ListReminders  = "list_reminders"
	CancelReminder = "cancel_reminder"
	ReadResult     = "read_result"
	AskModel       = "ask_model"
	// FindTools is in neither list below. An earlier release let a tool or a playbook have the name, and that still comes first.
	FindTools = "find_tools"
)

// ForAgents are the built-in tools that an agent may list. A new one gets a line here.
var ForAgents = []string{
	AskUser,
	Handoff,
	SetReminder,
	ListReminders,
	CancelReminder,
	ReadResult,
}

// BuiltIn returns those, and the one that only a playbook's step calls.
func BuiltIn() []string { return append(slices.Clone(ForAgents), AskModel) }

// MaxDepth is how many agents and playbooks may be under way inside each other, below a task's own agent.
const MaxDepth = 5

// AgentParameters are those of an agent that another calls.
const AgentParameters = `{"type":"object","properties":{"input":{"type":"string","minLength":1,` +
	`"description":"What it should do or find out. It sees nothing of this conversation, so include all that it needs to know."}},` +
	`"required":["input"],"additionalProperties":false}`
