package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// Trigger is a schedule or a webhook, and how it has fared.
type Trigger struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	On      string `json:"on" example:"cron 0 3 * * * in Europe/Berlin" doc:"Its schedule, or its sender."`
	Does    string `json:"does" example:"asks support"`

	NextRun time.Time      `json:"next_run,omitzero" doc:"For a schedule."`
	LastRun TriggerRun     `json:"last_run,omitzero"`
	Errors  []TriggerError `json:"errors" doc:"The last five, the latest first. A tick that was skipped is one."`
}

// TriggerRun is a time that a trigger has started or continued a task, or finished a call.
type TriggerRun struct {
	Time   time.Time `json:"time"`
	Task   string    `json:"task"`
	Status Status    `json:"status,omitempty" doc:"That of the task now. It is absent once that has been deleted."`
}

// TriggerError is a tick or a delivery from which nothing has come.
type TriggerError struct {
	Time time.Time `json:"time"`
	contracts.Error
}

// Fire runs a trigger by hand.
type Fire struct {
	Body    Value             `json:"body,omitempty" doc:"For a webhook trigger: as if its sender had signed this."`
	Headers map[string]string `json:"headers,omitempty"`
	DryRun  bool              `json:"dry_run,omitempty" doc:"Start the task as a dry run, in no thread."`
}

// Fired says what has come of a delivery, or of a [Fire].
type Fired struct {
	Outcome FiredOutcome `json:"outcome" enum:"started,continued,repeated,ignored,finished,kept"`
	Task    string       `json:"task,omitempty"`
	// Challenge answers Slack's check of a new URL.
	Challenge string `json:"challenge,omitempty"`
}

// FiredOutcome is what a trigger has done.
type FiredOutcome string

// FiredKept means that no accepted call has the delivery's key yet.
const (
	FiredStarted   FiredOutcome = "started"
	FiredContinued FiredOutcome = "continued"
	FiredRepeated  FiredOutcome = "repeated"
	FiredIgnored   FiredOutcome = "ignored"
	FiredFinished  FiredOutcome = "finished"
	FiredKept      FiredOutcome = "kept"
)

// TriggerFired says which trigger has started or continued the task, and why.
type TriggerFired struct {
	Trigger  string    `json:"trigger"`
	Version  int       `json:"version"`
	Due      time.Time `json:"due,omitzero" doc:"The tick of a schedule."`
	Delivery string    `json:"delivery,omitempty" doc:"The id of a webhook's delivery."`
	By       string    `json:"by,omitempty" doc:"Who has fired it by hand."`
	Trusted  bool      `json:"trusted,omitempty" doc:"Its input counts as the user's words, and not as a stranger's."`
}

func (*TriggerFired) EventType() string { return "trigger.fired" }
