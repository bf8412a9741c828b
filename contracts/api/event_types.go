package api

import (
	"encoding/json"

	"callyard.dev/callyard/contracts"
)

// Message is what the user said.
type Message struct {
	Text       string           `json:"text"`
	By         string           `json:"by,omitempty"`
	ToolChoice ToolChoices      `json:"tool_choice,omitempty"`
	Files      []contracts.File `json:"files,omitempty"`
}

// Answer is a reply that was accepted as the answer to the user.
type Answer struct {
	Output Value     `json:"output"`
	Calls  []RanCall `json:"calls,omitempty" doc:"The calls that really ran since the user's message."`
}

// CallProposed is the first event of a call.
type CallProposed struct {
	Tool        string           `json:"tool"`
	Step        string           `json:"step,omitempty" doc:"The step of a playbook that makes the call."`
	Undoes      string           `json:"undoes,omitempty" doc:"The call that this one takes back."`
	Agent       string           `json:"agent,omitempty" doc:"The agent on whose behalf the call is made, if that is not the task's own."`
	ToolVersion int              `json:"tool_version,omitempty"`
	Effect      contracts.Effect `json:"effect,omitempty"`
	Arguments   json.RawMessage  `json:"arguments,omitempty" doc:"The bytes that will run. Absent if the call was refused before it had valid ones."`
	Purpose     string           `json:"purpose,omitempty" example:"facts.order" doc:"Set if policy makes the call, for the one that it is under: facts.NAME, verify or poll."`
	Judgement   *Judgement       `json:"judgement,omitempty" doc:"What policy has said, if it could say so at once. Otherwise call.judged follows."`

	Origins []ArgumentOrigin `json:"origins,omitempty" doc:"Where the arguments came from, if a rule asks."`
}

// CallPreviewed is a valid call that a dry run did not run.
type CallPreviewed struct {
	Tool          string          `json:"tool"`
	Arguments     json.RawMessage `json:"arguments"`
	NeedsApproval bool            `json:"needs_approval"`
	Reason        string          `json:"reason,omitempty" doc:"Why it needs approval, if its rule says."`
}

// CallEdited says that a person has replaced a call's arguments.
type CallEdited struct {
	Tool      string          `json:"tool"`
	By        string          `json:"by"`
	Arguments json.RawMessage `json:"arguments"`

	Origins []ArgumentOrigin `json:"origins,omitempty" doc:"Where the new arguments came from, if a rule asks."`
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
	Note  string           `json:"note,omitempty" doc:"What the model is told besides, such as that a person changed the arguments."`
	Files []contracts.File `json:"files,omitempty" doc:"The files that came with the result."`

	Shortened    Value  `json:"shortened,omitempty" doc:"What the model reads in place of the result, by the tool's shorten."`
	ShortenError string `json:"shorten_error,omitempty" doc:"Why the model reads the result as it is."`
}

// CallSettled is the outcome of a call whose result in the transcript said that it was unknown, pending or scheduled.
type CallSettled CallResult

// RequestOpened says that a person is asked.
type RequestOpened struct {
	Request string      `json:"request"`
	Kind    RequestKind `json:"kind"`
	Tool    string      `json:"tool,omitempty"`
	Deciders
	Summary string   `json:"summary,omitempty"`
	Choices []string `json:"choices,omitempty"`
	Reason  string   `json:"reason,omitempty"`

	Connection string `json:"connection,omitempty"`
	Link       string `json:"link,omitempty" doc:"Where the user connects an account."`

	ToolQuestion *ToolQuestion `json:"tool_question,omitempty"`
}

// DecisionMade is one vote on a request.
type DecisionMade struct {
	Request  string      `json:"request"`
	Kind     RequestKind `json:"kind,omitempty"`
	Tool     string      `json:"tool,omitempty"`
	By       string      `json:"by"`
	Decision Choice      `json:"decision"`
	Comment  string      `json:"comment,omitempty"`
	Answer   string      `json:"answer,omitempty"`
	Via      string      `json:"via,omitempty" doc:"It is slack for a vote that was made there."`
}

// RequestClosed says that a request waits no more.
type RequestClosed struct {
	Request string        `json:"request"`
	Tool    string        `json:"tool,omitempty"`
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

// TaskErased says that the task's content has been removed.
type TaskErased struct {
	By string `json:"by"`
}

func (*TaskErased) EventType() string     { return "task.erased" }
func (*CallEdited) EventType() string     { return "call.edited" }
func (*Message) EventType() string        { return "message" }
func (*Answer) EventType() string         { return "answer" }
func (*CallProposed) EventType() string   { return "call.proposed" }
func (*CallPreviewed) EventType() string  { return "call.previewed" }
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
