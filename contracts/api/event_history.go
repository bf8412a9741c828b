package api

import "callyard.dev/callyard/contracts"

// History is a message that came with a new task, from a client that keeps the conversation itself.
type History struct {
	Role Role            `json:"role" enum:"system,user,assistant" doc:"The text of system follows the agent's instructions."`
	Text string          `json:"text"`
	File *contracts.File `json:"file,omitempty" doc:"Each file of a user's message is an event of its own, with no text, after that message."`

	Untrusted bool `json:"untrusted,omitempty" doc:"It may hold a stranger's words: it is the result of a client's tool, or the assistant's words after an untrusted result."`
}

// Role says whose words a [History] holds.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
)

func (*History) EventType() string { return "history" }
