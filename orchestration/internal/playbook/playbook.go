// Package playbook is a business procedure as data, and the pure rules by which one runs.
package playbook

import (
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

// Playbook is a procedure as a file has it. Its strings may hold {{ expressions }}.
type Playbook struct {
	Name        string          `json:"name" doc:"The name under which it is called, as a tool is."`
	Description string          `json:"description" doc:"What it does. The model reads this to choose it."`
	Input       json.RawMessage `json:"input,omitempty" doc:"A JSON Schema."`
	Steps       []Step          `json:"steps" doc:"They run in order. Each has an id, and one of call, ask and model."`
	Output      json.RawMessage `json:"output,omitempty" doc:"The result, as a template. The default is every step's result."`
}

// Step calls a tool, asks the user or asks the model.
type Step struct {
	ID       string `json:"id" doc:"Later steps read its result as steps.ID."`
	When     string `json:"when,omitempty" doc:"A CEL condition."`
	ForEach  string `json:"for_each,omitempty" doc:"A CEL expression that gives a list."`
	Parallel int    `json:"parallel,omitempty" doc:"How many items run at once."`

	Invocation
	Ask   *Ask   `json:"ask,omitempty" doc:"A question to the task's user. The answer is the step's result."`
	Model *Model `json:"model,omitempty" doc:"A separate conversation with a model. Its answer is the step's result."`

	OnError OnError     `json:"on_error,omitzero" doc:"What follows a failure: first retry, and then correct, and at last then."`
	Undo    *Invocation `json:"undo,omitempty" doc:"The call that takes this step back if a later one fails, or its task is undone. The default is the undo of the tool's rule."`
	Keep    bool        `json:"keep,omitempty" doc:"The step stays in effect if a later one fails. Undoing its task still takes it back."`
}

// Invocation is a tool and its arguments.
type Invocation struct {
	Call     string          `json:"call,omitempty" doc:"A tool or another playbook."`
	Args     json.RawMessage `json:"args,omitempty" doc:"Its arguments. A text may hold {{ expressions }}."`
	Editable []string        `json:"editable,omitzero" doc:"The only arguments that whoever approves or confirms this call may change. An empty list allows no edit."`
}

// Ask is a question to the task's user.
type Ask struct {
	Question string              `json:"question" doc:"It may hold {{ expressions }}."`
	Choices  json.RawMessage     `json:"choices,omitempty" doc:"A list of answers to pick from."`
	Expires  configfile.Duration `json:"expires,omitempty" doc:"How long the question waits, such as 24h."`
}

// Model is a conversation of its own, whose answer is the step's result.
type Model struct {
	Prompt       string          `json:"prompt" doc:"What the model is asked. It may hold {{ expressions }}."`
	Name         string          `json:"name,omitempty" doc:"The model. The default is the agent's."`
	Instructions string          `json:"instructions,omitempty" doc:"What the model is told before the prompt."`
	Tools        []string        `json:"tools,omitempty" doc:"Those that it may call, by name or pattern."`
	ToolChoice   api.ToolChoices `json:"tool_choice,omitempty"`
	OutputSchema json.RawMessage `json:"output_schema,omitempty" doc:"A JSON Schema that its answer must fit."`
	MaxRounds    int             `json:"max_rounds,omitempty" doc:"How often it may reply."`
}

// OnError is what follows a step's failure: first the retries, then the corrections, and Then.
type OnError struct {
	Retry   int                 `json:"retry,omitempty" doc:"How many times the call is made again, up to 100."`
	Delay   configfile.Duration `json:"delay,omitempty" doc:"The wait before each retry, such as 30s."`
	Correct []string            `json:"correct,omitempty" doc:"The inputs that the user is asked to correct."`
	Then    Ending              `json:"then,omitempty" enum:"fail,continue,handoff" doc:"What to do if the step still fails. The default is fail."`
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
