// Package lifecycle is the life of a task as one pure function, [Apply].
//
//	lock and load the open state ─► Apply(state, input, env) ─► write the changes ─► send
//
// It does no I/O and reads no clock. The inputs are:
//
//	from a caller     Submit, Message, ChatMessage, Call, Vote, Cancel, CancelReminder, Erase, ToolRetired, Undo, NoteUndo, Triggered
//	from a worker     Start, StartWithToken, Progress, AskWhileRunning, Finish
//	from a service    Callback, Progress
//	from the model    Replied, Summarized, NoReply, Interrupted
//	from elsewhere    Recheck, NoToken
//	from the clock    Advance, CheckLease, StillAsking, WakeIfOverdue
package lifecycle

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Input is something that happens to a task.
type Input interface{ apply(*change) error }

// Env is all that the rules know of the world outside the task.
type Env struct {
	Now time.Time
	// HealthySince is since when workers could reach the record without a break. It is zero during an outage.
	HealthySince time.Time
	Definitions  definition.Set
	Models       round.Models
	Connections  map[string]definition.Connection
	// TenantBudget is what the task's tenant may cost in a day, or "" for no limit.
	TenantBudget json.Number
	// Answers are those to the needs of earlier applications of this input.
	Answers need.Answers

	// NewID mints an id. Ids sort in the order in which they were minted.
	NewID func(prefix string) string
	// Trace is the traceparent of whoever gives the input, and BeginSpan reserves a span under one.
	Trace     string
	BeginSpan func(parent string, start time.Time) (span tracing.Long, inside string)
	// PublicURL is where a service reaches the orchestrators.
	PublicURL string
	// WebhookEndpoints names those that want a type of event of a tenant's.
	WebhookEndpoints func(eventType, tenant string) []string
}

// Outcome is what an input has led to.
type Outcome struct {
	// Needs, if there are any, must be answered, and the input applied again. Nothing else is set then.
	Needs []need.Need

	state.Changes
	// Open is what is under way afterwards.
	Open state.Open
	// Urgent says that the events may end a wait. Otherwise they matter only to those who follow each one.
	Urgent bool

	// Transitions and TurnEnds are for spans, metrics and logs.
	Transitions []Transition
	TurnEnds    []TurnEnd

	// Started answers [Start], Request answers [Vote], Callback answers [Callback], and Next answers [Advance].
	Callback CallbackAnswer
	Started  contracts.Started
	Request  api.Request
	Next     Next
	// EachStarted has Started for each of the inputs of a [Together].
	EachStarted []contracts.Started
}

// Transition is a call's step from one state to another.
type Transition struct {
	Before, After call.Call
	Effects       []call.Effect
}

// TurnEnd is the end of a task's work on a message.
type TurnEnd struct {
	// Status is empty if another message has taken its place.
	Status api.Status
	Code   contracts.Code
	Trace  string
	Span   tracing.Long
}

// Apply gives a task one input. It leaves its arguments as they are, and with an error nothing has happened.
func Apply(open state.Open, input Input, env Env) (Outcome, error) {
	c := newChange(open, env)
	err := c.take(input)
	switch {
	case len(c.asker.Missing) > 0:
		return Outcome{Needs: c.asker.Missing}, nil
	case err != nil:
		return Outcome{}, err
	}
	c.out.Open = c.open()
	return c.outcome(), nil
}

// Together gives a task several inputs in one change, as if one came after the other.
// The answers to needs are those from before the first, so a need that locks something must not be answered for it.
type Together []Input

func (inputs Together) apply(c *change) error {
	for _, input := range inputs {
		if err := c.take(input); err != nil {
			return err
		}
		c.out.EachStarted, c.out.Started = append(c.out.EachStarted, c.out.Started), contracts.Started{}
	}
	return nil
}

// take applies an input with all that follows from it.
func (c *change) take(input Input) error {
	if err := input.apply(c); err != nil {
		return err
	}
	if err := c.followUp(); err != nil {
		return err
	}
	if len(c.out.Events) > c.eventsInStatus {
		c.updateStatus(c.open())
	}
	c.eventsInStatus, c.signal = len(c.out.Events), delivery.Signal{}
	return nil
}
