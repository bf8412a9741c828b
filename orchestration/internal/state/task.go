// Package state is the data of a task: what a change loads, and what it writes.
//
// The JSON of these types is stored, so a member's tag must never change.
package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
	_ "time/tzdata" // a static program may run where there is no zone database

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// Task is one conversation with one agent, or one call with no model.
type Task struct {
	ID        string `json:"id"`
	Agent     string `json:"agent,omitempty"`
	User      string `json:"user,omitempty"`
	Submitter string `json:"submitter"`
	// Tenant has a column of its own, since an earlier release would drop it from the doc.
	Tenant    string          `json:"-"`
	Context   json.RawMessage `json:"-"`
	TimeZone  string          `json:"time_zone,omitempty"`
	CreatedAt time.Time       `json:"created_at"`
	UpdatedAt time.Time       `json:"updated_at"`
	LastEvent int64           `json:"last_event"`
	Usage     api.Usage       `json:"usage"`
	// Head is the hash of the last event. Salt keeps erased content from being guessed from its digest.
	Head   string `json:"head,omitempty"`
	Salt   string `json:"salt,omitempty"`
	Erased bool   `json:"erased,omitempty"`
	// Untrusted says that the task has read the result of an untrusted tool.
	Untrusted bool `json:"untrusted,omitempty"`
	DryRun    bool `json:"dry_run,omitempty"`
	// Undoes is the task that this one undoes.
	Undoes string `json:"undoes,omitempty"`
	// Evaluation is nil for a real task.
	Evaluation *Evaluation `json:"evaluation,omitempty"`
	// Counted has what the calls of a dry run or an evaluation would have added to totals.
	Counted []Entry `json:"counted,omitempty"`
	// ClientInstructions is the event that adds to the agent's instructions, if there is one.
	ClientInstructions int64 `json:"instructed,omitempty"`
	// Client is what a client of OpenAI's protocol has brought along.
	Client Client `json:"client,omitzero"`
	// Round is the highest number of a reply.
	Round int `json:"round"`
	// OpenModelRequest is the event of the request that the task's own conversation waits for. No other's reply is accepted.
	OpenModelRequest int64 `json:"asking,omitempty"`
	Spent            Spent `json:"spent,omitzero"`
	// HasExcerpt says that a result was too large to be shown whole.
	HasExcerpt bool `json:"has_excerpt,omitempty"`

	// Steps has the conversations that playbooks hold with the model, by their calls.
	Steps    map[string]*Conversation `json:"steps,omitempty"`
	Turn     Turn                     `json:"turn"`
	Workflow WorkflowState            `json:"drive"`
}

// Turn is how far the task has come with its latest message, or with the outcome that has woken it.
type Turn struct {
	Conversation
	Trace  string       `json:"trace,omitempty"`
	Span   tracing.Long `json:"span,omitzero"`
	Status api.Status   `json:"status"`
	// UserMessage is the event of the user's latest message.
	UserMessage int64 `json:"heard,omitempty"`

	Output api.Value     `json:"output,omitempty"`
	Calls  []api.RanCall `json:"calls,omitempty"`
	// Files are those of the result of a call with no model.
	Files []contracts.File `json:"files,omitempty"`
	// OutputOf names the call whose result Output is only an excerpt of.
	OutputOf string           `json:"output_of,omitempty"`
	Error    *contracts.Error `json:"error,omitempty"`
}

// WorkflowState is what the task's workflow is doing. The zero value is that of a task with no workflow.
type WorkflowState struct {
	// Active says that Advance runs, or has been called for. Otherwise the task is parked.
	Active bool `json:"driven,omitempty"`
	// Replica is the one on which Advance runs.
	Replica string `json:"replica,omitempty"`
	// Open says that the workflow of a parked task waits, until Timer if that is set.
	Open  bool      `json:"open,omitempty"`
	Timer time.Time `json:"timer,omitzero"`
	// OverdueAt is when the workflow is signalled again, if it has not looked at the task by then.
	OverdueAt time.Time `json:"attend_at,omitzero"`
}

// Spent is what counts against a task's budget.
type Spent struct {
	// Tokens and Cost include an estimate for each reply that came with no count.
	Tokens int64       `json:"tokens,omitempty"`
	Cost   json.Number `json:"cost,omitempty"`
	// Time is how long the task has had the status running, but for the stretch that began at RunningSince.
	Time         time.Duration `json:"time,omitempty"`
	RunningSince time.Time     `json:"running_since,omitzero"`
	TimeBudget   time.Duration `json:"time_budget,omitempty"`
}

// Deadline is when the budget of time runs out. It is zero for a task that has none, or is not running.
func (s Spent) Deadline() time.Time {
	if s.TimeBudget == 0 || s.RunningSince.IsZero() {
		return time.Time{}
	}
	return s.RunningSince.Add(s.TimeBudget - s.Time)
}

// Evaluation is what a task keeps of its [api.Evaluation]. The canned results may be large, so they are apart.
type Evaluation struct {
	// Agent is set if the task's agent is not the one in force.
	Agent *definition.Ref `json:"agent,omitempty"`
	// Tools has the version of each inline tool.
	Tools       map[string]int `json:"tools,omitempty"`
	Run         []string       `json:"run,omitempty"`
	StopAtCalls bool           `json:"stop_at_calls,omitempty"`
	Bare        bool           `json:"bare,omitempty"`
	// Granted, if the submitter may call only some tools, has their patterns.
	Granted []string `json:"granted,omitempty"`
	// Totals has the number at which each starts.
	Totals map[string]decimal.Decimal `json:"totals,omitempty"`
	// Used has the indexes of the canned results that have been given.
	Used []int `json:"used,omitempty"`

	Sandbox      Sandbox `json:"sandbox,omitzero"`
	IgnorePolicy bool    `json:"ignore_policy,omitempty"`
}

// Sandbox is a copy of some tools' data, on which an evaluation may really run them.
type Sandbox struct {
	// ID is what workers are told.
	ID string `json:"id"`
	// Tools has the patterns that the orchestrator's file had when the task began.
	Tools []string `json:"tools"`
}

// IsReal is false for a task that may move no total, and take no real lock.
func (t Task) IsReal() bool { return !t.DryRun && t.Evaluation == nil }

// EvaluationOrZero spares its caller the test for a real task.
func (t Task) EvaluationOrZero() Evaluation {
	if t.Evaluation == nil {
		return Evaluation{}
	}
	return *t.Evaluation
}

// Clone returns a task whose maps and lists can be changed without changing t's.
func (t Task) Clone() Task {
	t.Turn.Conversation = t.Turn.clone()
	t.Steps = maps.Clone(t.Steps)
	for id, step := range t.Steps {
		t.Steps[id] = new(step.clone())
	}
	if t.Evaluation != nil {
		t.Evaluation = new(*t.Evaluation)
		t.Evaluation.Tools, t.Evaluation.Used = maps.Clone(t.Evaluation.Tools), slices.Clone(t.Evaluation.Used)
	}
	return t
}

// Zone is the user's time zone. Its name was checked when the task was submitted.
func (t Task) Zone() *time.Location {
	zone, _ := time.LoadLocation(t.TimeZone)
	return cmp.Or(zone, time.UTC)
}

// DateSentence tells a model the date. It leaves out the time unless asked, since a changed prompt misses the provider's cache.
func (t Task) DateSentence(now time.Time, withTime bool) string {
	layout, zone := "Monday, 2006-01-02", t.Zone()
	if withTime {
		layout += ", 15:04"
	}
	return fmt.Sprintf("It is %s, in the user's time zone, %s.", now.In(zone).Format(layout), zone)
}

// Earlier returns the earlier of two deadlines, where the zero time means never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
