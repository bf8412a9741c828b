package record

import (
	"time"

	"callyard.dev/callyard/contracts/api"
)

// Talk is the state of a conversation with the model: the task's own, or that of a playbook's step.
type Talk struct {
	// Agent is set for a step, which has one of its own.
	Agent *Ref `json:"agent,omitempty"`
	// StepTrace is the traceparent of that step.
	StepTrace string `json:"step_trace,omitempty"`
	// Message is the latest event that needs an answer, and Began the first.
	Message int64  `json:"message,omitempty"`
	Began   int64  `json:"began,omitempty"`
	Rounds  int    `json:"rounds,omitempty"`
	Window  Window `json:"window,omitzero"`
	// ModelErrors counts the requests in a row that brought no reply.
	ModelErrors int       `json:"model_errors,omitempty"`
	RetryAt     time.Time `json:"retry_at,omitzero"`
	// Fallback counts the models that have been given up.
	Fallback int `json:"fallback,omitempty"`
	// Choices are those of the rounds to come.
	Choices api.ToolChoices `json:"choices,omitempty"`
	// Failures counts what the model has got wrong, by what it was.
	Failures map[string]Failure `json:"failures,omitempty"`
}

// Window is the part of the transcript that the model is still shown.
type Window struct {
	From int64 `json:"from,omitempty"`
	// Limits has, for each model that has refused a prompt as too long, the bytes of transcript to send it.
	Limits map[string]int `json:"limits,omitempty"`
}

// Failure counts the rounds in which one thing went wrong.
type Failure struct {
	Count     int    `json:"count"`
	LastRound int    `json:"last_round"`
	What      string `json:"what"`
}

// TalkUnder returns the conversation under a call, or the task's own for "". It is nil for a step that has ended.
func (t *Task) TalkUnder(parent string) *Talk {
	if parent == "" {
		return &t.Turn.Talk
	}
	return t.Steps[parent]
}
