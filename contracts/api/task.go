// Package api holds the types of Callyard's HTTP API.
package api

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
)

// Status is where a task stands with its latest message.
type Status string

// A task is Waiting only for a person, or for a client that runs its own tools. One that waits for a worker is Running.
const (
	Running   Status = "running"
	Waiting   Status = "waiting"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Ended reports whether the task will do nothing more until it gets a message.
func (s Status) Ended() bool { return s != Running && s != Waiting }

// Task is one conversation with one agent, or one call with no model.
type Task struct {
	ID         string           `json:"id"`
	Agent      string           `json:"agent,omitempty" doc:"Absent for a call with no model."`
	User       string           `json:"user,omitempty"`
	Tenant     string           `json:"tenant,omitempty"`
	Submitter  string           `json:"submitter"`
	Context    json.RawMessage  `json:"context,omitempty"`
	TimeZone   string           `json:"time_zone,omitempty"`
	Status     Status           `json:"status" enum:"running,waiting,completed,failed,cancelled"`
	Output     Value            `json:"output" doc:"The answer, or the result of a call with no model. Null until the task is completed."`
	Calls      []RanCall        `json:"calls,omitempty" doc:"The calls that really ran for the answer."`
	Files      []contracts.File `json:"files,omitempty" doc:"The files of the result, for a call with no model."`
	DryRun     bool             `json:"dry_run,omitempty"`
	Evaluation bool             `json:"evaluation,omitempty"`
	Erased     bool             `json:"erased,omitempty"`
	Undoes     string           `json:"undoes,omitempty" doc:"The task that this one undoes. Its output is then an UndoReport."`
	Previewed  []CallPreviewed  `json:"previewed,omitempty" doc:"What a dry run would have run for the latest message."`
	Error      *contracts.Error `json:"error,omitempty"`
	WaitingFor []Wait           `json:"waiting_for"`
	Usage      Usage            `json:"usage"`
	LastEvent  int64            `json:"last_event" doc:"The seq of the newest event."`
	CreatedAt  time.Time        `json:"created_at"`
	UpdatedAt  time.Time        `json:"updated_at"`

	ErasurePending bool `json:"erasure_pending,omitempty" doc:"Only in the answer to an erasure: it is pending, as in Erasure."`
}

// RanCall is a call that was started.
type RanCall struct {
	Call    string            `json:"call"`
	Tool    string            `json:"tool"`
	Outcome contracts.Outcome `json:"outcome" enum:"succeeded,failed,unknown"`
}

// WaitKind is a [RequestKind], or one of the constants below.
type WaitKind string

// What a task waits for besides people. One that has ended may still wait for a reminder.
const (
	WaitModel    WaitKind = "model"
	WaitWorker   WaitKind = "worker"
	WaitResult   WaitKind = "result"
	WaitRetry    WaitKind = "retry"
	WaitSteps    WaitKind = "steps"
	WaitReminder WaitKind = "reminder"
	WaitFacts    WaitKind = "facts"
	WaitLock     WaitKind = "lock"
	WaitPause    WaitKind = "pause"
	WaitTotal    WaitKind = "total"
	WaitVerify   WaitKind = "verify"
	WaitCallback WaitKind = "callback"
	WaitClient   WaitKind = "client"
)

// Wait names one thing that a task waits for.
type Wait struct {
	Kind       WaitKind  `json:"kind" doc:"model, worker, result, retry, steps, reminder, facts, lock, pause, total, verify, callback, client, or the kind of a request."`
	Tool       string    `json:"tool,omitempty"`
	Call       string    `json:"call,omitempty"`
	Request    string    `json:"request,omitempty"`
	Link       string    `json:"link,omitempty" doc:"Where the user connects an account."`
	Pause      string    `json:"pause,omitempty" doc:"The pause that holds the call."`
	Holder     string    `json:"holder,omitempty" doc:"The call that holds the lock."`
	HolderTask string    `json:"holder_task,omitempty"`
	Summary    string    `json:"summary"`
	Progress   string    `json:"progress,omitempty" doc:"The tool's latest word of how far the call has come."`
	Until      time.Time `json:"until,omitzero" doc:"When the wait ends by itself."`
}

// NewTask starts a conversation.
type NewTask struct {
	Agent string `json:"agent" minLength:"1" maxLength:"256"`
	NewMessage
	Origin
	Evaluation *Evaluation `json:"evaluation,omitempty"`
}

// NewMessage continues a conversation.
type NewMessage struct {
	Input      string      `json:"input" required:"false" doc:"It may be left out if there are files."`
	ToolChoice ToolChoices `json:"tool_choice,omitempty"`
	Files      []string    `json:"files,omitempty" maxItems:"32" doc:"The ids of uploaded files."`
}

// NewCall runs one call with no model.
type NewCall struct {
	Tool      string          `json:"tool" minLength:"1" maxLength:"256"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Origin
	Sandbox string `json:"sandbox,omitempty" maxLength:"256" doc:"It makes the task an evaluation, whose call runs in the submitter's sandbox of this name."`
}

// Origin says on whose behalf a task runs, and whether for real.
type Origin struct {
	User     string          `json:"user,omitempty" maxLength:"256" doc:"The end user."`
	Tenant   string          `json:"tenant,omitempty" maxLength:"256" doc:"The default is the caller's. Only a caller who has none may name another."`
	Context  json.RawMessage `json:"context,omitempty" doc:"An object of facts that the backend vouches for. It never changes."`
	TimeZone string          `json:"time_zone,omitempty" maxLength:"64" example:"Europe/Berlin" doc:"The user's, for dates and reminders. The default is UTC."`
	DryRun   bool            `json:"dry_run,omitempty" doc:"Report the calls that are not read, and run none of them. It holds for later messages too."`
}

// Tool is a registered tool and its load, or a playbook.
type Tool struct {
	contracts.Tool
	Playbook bool `json:"playbook,omitempty" doc:"Callyard runs it, so it has no workers."`
	Version  int  `json:"version"`
	Workers  int  `json:"workers"`
	Queued   int  `json:"queued"`
	Running  int  `json:"running"`
}

// Retirement says that a tool is no longer offered.
type Retirement struct {
	Tool  string `json:"tool"`
	Tasks int    `json:"tasks" doc:"How many tasks had a call to it that waited to start, and is now told that it was not run."`
}

// List is one page. Next is the cursor of the following page, if there is one.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// Agent is an agent that tasks can be given to.
type Agent struct {
	Name        string   `json:"name"`
	Version     int      `json:"version"`
	Description string   `json:"description,omitempty" doc:"Set if other agents can call it."`
	Model       string   `json:"model"`
	Tools       []string `json:"tools" doc:"Names and globs."`
	PinnedTools []string `json:"pinned_tools,omitempty" doc:"With find_tools: those that are offered without a search."`
}

// Reminder wakes a task's agent at a time.
type Reminder struct {
	ID   string    `json:"id"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}
