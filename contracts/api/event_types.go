package api

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
)

// Message is what the user said.
type Message struct {
	Text string `json:"text"`
	By   string `json:"by,omitempty"`
}

// ModelRequest names all that a prompt was made from, without copying it.
type ModelRequest struct {
	Round        int            `json:"round"`
	Model        ModelSettings  `json:"model"`
	AgentVersion int            `json:"agent_version"`
	Tools        map[string]int `json:"tools" doc:"The version of each tool on offer."`
	Through      int64          `json:"through" doc:"The last event that the prompt covers."`
}

// ModelSettings is the part of a model's configuration that shapes a prompt. It holds no secret.
type ModelSettings struct {
	Name        string   `json:"name" doc:"The model's name in the configuration."`
	Provider    string   `json:"provider"`
	Model       string   `json:"model"`
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_tokens,omitempty"`
}

// ModelReply is the model's turn. It is recorded before any of its calls is published.
type ModelReply struct {
	Round        int         `json:"round,omitempty"`
	Through      int64       `json:"through,omitempty" doc:"The last event that the model had seen."`
	Text         string      `json:"text,omitempty"`
	Calls        []ModelCall `json:"calls,omitempty"`
	FinishReason string      `json:"finish_reason,omitempty"`
	Usage        Usage       `json:"usage,omitzero"`
}

// ModelCall is a call as the model wrote it, before any check.
type ModelCall struct {
	ID         string `json:"id" doc:"The id that Callyard minted."`
	ProviderID string `json:"provider_id,omitempty"`
	Tool       string `json:"tool"`
	Arguments  string `json:"arguments"`
}

// ModelError is a request that brought no reply.
type ModelError struct {
	Round   int             `json:"round"`
	Error   contracts.Error `json:"error"`
	RetryAt time.Time       `json:"retry_at,omitzero"`
}

// Answer is a reply that was accepted as the answer to the user.
type Answer struct {
	Output Value `json:"output"`
}

// CallProposed opens the story of a call.
type CallProposed struct {
	Tool        string           `json:"tool"`
	ToolVersion int              `json:"tool_version,omitempty"`
	Effect      contracts.Effect `json:"effect,omitempty"`
	Arguments   json.RawMessage  `json:"arguments,omitempty" doc:"The bytes that will run. Absent if the call was refused before it had valid ones."`
}

// CallQueued says that an attempt waits for a worker.
type CallQueued struct {
	Tool    string `json:"tool"`
	Attempt int    `json:"attempt"`
}

// AttemptStarted says that a worker was given leave to run.
type AttemptStarted struct {
	Tool    string `json:"tool"`
	Attempt int    `json:"attempt"`
	Worker  string `json:"worker"`
}

// AttemptEnded is what is known of an attempt.
type AttemptEnded struct {
	Tool    string            `json:"tool"`
	Attempt int               `json:"attempt"`
	Outcome contracts.Outcome `json:"outcome"`
	Error   *contracts.Error  `json:"error,omitempty"`
	Detail  string            `json:"detail,omitempty" doc:"For operators. The model does not see it."`
	Late    bool              `json:"late,omitempty" doc:"The report came after the attempt had been given up."`
}

// CallResult is a call's one result in the transcript: a result or an error.
type CallResult struct {
	Tool   string `json:"tool"`
	Result Value  `json:"result,omitempty"`
	// Size is set when Result is an excerpt: a string that holds the start of the result's text.
	Size  int              `json:"size,omitempty" doc:"Set when result is only an excerpt: the bytes in the whole."`
	Error *contracts.Error `json:"error,omitempty"`
}

// CallSettled is the outcome of a call whose result in the transcript said that it was unknown.
type CallSettled CallResult

// RequestOpened says that a person is asked.
type RequestOpened struct {
	Request string      `json:"request"`
	Kind    RequestKind `json:"kind"`
	Summary string      `json:"summary,omitempty"`
	Reason  string      `json:"reason,omitempty"`
}

// DecisionMade is one vote on a request.
type DecisionMade struct {
	Request  string `json:"request"`
	By       string `json:"by"`
	Decision Choice `json:"decision"`
	Comment  string `json:"comment,omitempty"`
}

// RequestClosed says that a request waits no more.
type RequestClosed struct {
	Request string        `json:"request"`
	Status  RequestStatus `json:"status"`
}

// TaskCompleted says that every message has been answered.
type TaskCompleted struct{}

// TaskFailed says that the task gave up on its latest message.
type TaskFailed struct {
	Error contracts.Error `json:"error"`
}

// TaskCancelled says that someone stopped the task.
type TaskCancelled struct {
	By string `json:"by,omitempty"`
}

func (*Message) EventType() string        { return "message" }
func (*ModelRequest) EventType() string   { return "model.request" }
func (*ModelReply) EventType() string     { return "model.reply" }
func (*ModelError) EventType() string     { return "model.error" }
func (*Answer) EventType() string         { return "answer" }
func (*CallProposed) EventType() string   { return "call.proposed" }
func (*CallQueued) EventType() string     { return "call.queued" }
func (*AttemptStarted) EventType() string { return "attempt.started" }
func (*AttemptEnded) EventType() string   { return "attempt.ended" }
func (*CallResult) EventType() string     { return "call.result" }
func (*CallSettled) EventType() string    { return "call.settled" }
func (*RequestOpened) EventType() string  { return "request.opened" }
func (*DecisionMade) EventType() string   { return "decision" }
func (*RequestClosed) EventType() string  { return "request.closed" }
func (*TaskCompleted) EventType() string  { return "task.completed" }
func (*TaskFailed) EventType() string     { return "task.failed" }
func (*TaskCancelled) EventType() string  { return "task.cancelled" }
