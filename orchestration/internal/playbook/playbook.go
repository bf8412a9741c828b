// Package playbook is a business procedure as data, and the pure rules by which one runs.
package playbook

import (
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

// Playbook is a procedure as a file has it. Its strings may hold {{ expressions }}.
type Playbook struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input,omitempty" doc:"A JSON Schema."`
	Steps       []Step          `json:"steps"`
	Output      json.RawMessage `json:"output,omitempty" doc:"The result, as a template. The default is every step's result."`
}

// Step calls a tool, asks the user or asks the model.
type Step struct {
	ID       string `json:"id"`
	When     string `json:"when,omitempty" doc:"A CEL condition."`
	ForEach  string `json:"for_each,omitempty" doc:"A CEL expression that gives a list."`
	Parallel int    `json:"parallel,omitempty" doc:"How many items run at once."`

	Invocation
	Ask   *Ask   `json:"ask,omitempty"`
	Model *Model `json:"model,omitempty"`

	OnError OnError     `json:"on_error,omitzero"`
	Undo    *Invocation `json:"undo,omitempty" doc:"The call that takes this step back if a later one fails, or its task is undone. The default is the undo of the tool's rule."`
	Keep    bool        `json:"keep,omitempty" doc:"The step stays in effect if a later one fails. Undoing its task still takes it back."`
}

// Invocation is a tool and its arguments.
type Invocation struct {
	Call     string          `json:"call,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
	Editable []string        `json:"editable,omitzero" doc:"The only arguments that whoever approves or confirms this call may change. An empty list allows no edit."`
}

// Ask is a question to the task's user.
type Ask struct {
	Question string              `json:"question"`
	Choices  json.RawMessage     `json:"choices,omitempty"`
	Expires  configfile.Duration `json:"expires,omitempty"`
}

// Model is a conversation of its own, whose answer is the step's result.
type Model struct {
	Prompt       string          `json:"prompt"`
	Name         string          `json:"name,omitempty"`
	Instructions string          `json:"instructions,omitempty"`
	Tools        []string        `json:"tools,omitempty"`
	ToolChoice   api.ToolChoices `json:"tool_choice,omitempty"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	MaxRounds    int             `json:"max_rounds,omitempty"`
}

// OnError is what follows a step's failure: first the retries, then the corrections, and Then.
type OnError struct {
	Retry   int                 `json:"retry,omitempty"`
	Delay   configfile.Duration `json:"delay,omitempty"`
	Correct []string            `json:"correct,omitempty" doc:"The inputs that the user is asked to correct."`
	Then    Ending              `json:"then,omitempty" enum:"fail,continue,handoff"`
}

// Ending is the last resort of a step that has failed.
type Ending string

// The endings. The empty one is Fail.
const (
	Fail     Ending = "fail"
	Continue Ending = "continue"
	HandOff  Ending = "handoff"
)

const (
	maxSteps       = 200
	maxItems       = 10_000
	maxParallel    = 64
	maxRetries     = 100
	maxCorrections = 3
	// maxRunBytes bounds what each move reads and writes again.
	maxRunBytes = 32 << 20
)
