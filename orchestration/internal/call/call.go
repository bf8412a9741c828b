// Package call is the life of a call as one pure function, [Step].
//
//	facts, connection, approval, held
//	      ▲  │
//	      │  ▼
//	    proposed ─► queued ─► running ───────────────► ended
//	      ▲  ▲                 │  │ └─► accepted ───────▲
//	      │  └──── backoff ◄───┘  ▼        │            │
//	      └─────────────────── unknown ◄───┘            │
//	                              └─────────────────────┘
//
// A call never rests in proposed. It is judged there, at first and after each wait.
// A call to a client's own tool is in the state client where a worker's would be running.
// A call whose attempt has ended with questions for the user is asking, and then proposed again.
package call

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/tracing"
)

// State is where a call stands.
type State string

// Question, Handoff, Scheduled and Steps are the states of a call that Callyard runs itself.
const (
	Proposed     State = "proposed"
	LookingUp    State = "facts"
	Held         State = "held"
	Confirmation State = "confirmation"
	Approval     State = "approval"
	Connection   State = "connection"
	Queued       State = "queued"
	Running      State = "running"
	Backoff      State = "backoff"
	Accepted     State = "accepted"
	Asking       State = "asking"
	WithClient   State = "client"
	Question     State = "question"
	Handoff      State = "handoff"
	Scheduled    State = "scheduled"
	Steps        State = "steps"
	Unknown      State = "unknown"
	Ended        State = "ended"
)

// WaitsToStart reports whether the call's next attempt is still to come.
func (s State) WaitsToStart() bool {
	return slices.Contains([]State{LookingUp, Held, Connection, Confirmation, Approval, Queued, Backoff}, s)
}

// Call is one use of a tool.
type Call struct {
	ID          string          `json:"id"`
	Task        string          `json:"task"`
	Parent      string          `json:"parent,omitempty"`
	Tool        string          `json:"tool"`
	ToolVersion int             `json:"tool_version,omitempty"`
	Arguments   json.RawMessage `json:"-"`
	Trace       string          `json:"trace,omitempty"`
	Span        tracing.Long    `json:"span,omitzero"`
	// Kind is set if the tool is no worker's, but a playbook for one.
	Kind string `json:"kind,omitempty"`
	// Step and Slot place a call that a playbook has made. Delay comes before its first attempt.
	Step  string        `json:"step,omitempty"`
	Slot  int           `json:"slot,omitempty"`
	Delay time.Duration `json:"delay,omitempty"`
	// OuterRun is, for a step of a playbook within a playbook, the call of the outermost.
	OuterRun string `json:"outer_run,omitempty"`
	// Agent is the one on whose behalf the call is made, if that is not the task's own.
	Agent string `json:"agent,omitempty"`
	// Found are the tools that a call to find_tools has found.
	Found []string `json:"found,omitempty"`
	// Undoes is the call that this one takes back.
	Undoes string `json:"undoes,omitempty"`
	// Purpose is set if policy has made the call, for its parent: it is ForVerify, ForPoll, or ForFact and the fact's name.
	Purpose string `json:"purpose,omitempty"`
	// Fingerprint is set if a model made the call. It is equal for calls that the model wrote alike.
	Fingerprint string `json:"proposal,omitempty"`
	// Bound says where its trusted arguments come from, so that an edit cannot set them either.
	Bound map[string]string `json:"bound,omitempty"`
	// Editable has the only paths that an edit may change. With nil, it may change all.
	Editable []string `json:"editable,omitzero"`
	Terms
	// Consent is what has been demanded of people, and Given what they have agreed to.
	Consent Consent `json:"gate,omitzero"`
	Given   Given   `json:"given,omitzero"`
	// Repeats says why the call may repeat an effect. It then needs approval, whatever policy says.
	Repeats string `json:"repeats,omitempty"`
	// AfterUntrusted says that the task had read an untrusted result when the call was proposed.
	AfterUntrusted bool `json:"after_untrusted,omitempty"`
	// Origins say where the arguments came from. They are nil until a rule has asked.
	Origins []api.ArgumentOrigin `json:"origins,omitzero"`
	// Fixed has the paths of a step's arguments that its playbook spells out. An edit may have changed some of them since.
	Fixed []string `json:"fixed,omitempty"`
	// ByCallersModel says that the caller of a task with no agent has had a model write the arguments.
	ByCallersModel bool `json:"by_callers_model,omitempty"`
	// Judgement is what policy last said. TotalVersions has the version of each total in it.
	Judgement     *api.Judgement `json:"judgement,omitempty"`
	TotalVersions map[string]int `json:"total_versions,omitempty"`
	FactSet
	// Locks are the values that the call holds, or is in line for.
	Locks        []string     `json:"locks,omitempty"`
	Hold         Hold         `json:"hold,omitzero"`
	Verification Verification `json:"verification,omitzero"`
	Later        Later        `json:"later,omitzero"`
	Progress     Progress     `json:"progress,omitzero"`
	Dialogue     Dialogue     `json:"dialogue,omitzero"`
	// Unconnected is the connection that the call has last waited for: its own, or that of one of its facts.
	Unconnected string `json:"unconnected,omitempty"`
	// Note is told to the call's caller together with its result.
	Note string `json:"note,omitempty"`
	// Edit is the vote of whoever changed the arguments, until the request that it counts on has been opened.
	Edit *PendingVote `json:"edit,omitempty"`

	State State `json:"state"`
	// Since is when the call entered its state, and Due is when the state ends by itself.
	Since time.Time `json:"since"`
	Due   time.Time `json:"due,omitzero"`
	// Lease is how long the latest attempt counts as alive. It can outlast the state Running.
	Lease    time.Time `json:"lease,omitzero"`
	Attempts []Attempt `json:"attempts,omitempty"`
	// UncountedAttempts is the number of attempts before a person last ordered a retry.
	UncountedAttempts int `json:"forgiven,omitempty"`
	// Request is the open request. Whoever carries out an [Ask] sets it.
	Request string `json:"request,omitempty"`
	// Reported says that the transcript has the call's result.
	Reported  bool `json:"reported,omitempty"`
	Cancelled bool `json:"cancelled,omitempty"`
	// Deferred says that the transcript's result only promised an outcome, which wakes the agent when it comes.
	Deferred bool `json:"deferred,omitempty"`
	// Reminder is the outcome of a call that is Scheduled.
	Reminder string `json:"reminder,omitempty"`
	// Succeeded says that the call ended with a result. It may be that of a preview.
	Succeeded bool `json:"succeeded,omitempty"`
	// ChangedAt is the task's last event when the state last changed. Whoever keeps the call sets it.
	ChangedAt int64 `json:"-"`
}

// Terms are copied from the tool at admission, so that a deploy does not change a call under way.
type Terms struct {
	Effect       contracts.Effect `json:"effect,omitempty"`
	Timeout      contracts.Millis `json:"timeout_ms,omitempty"`
	QueueTimeout contracts.Millis `json:"queue_timeout_ms,omitempty"`
	MaxAttempts  int              `json:"max_attempts,omitempty"`
	Backoff      contracts.Millis `json:"backoff_ms,omitempty"`
	Summary      string           `json:"summary,omitempty"`
	Untrusted    bool             `json:"untrusted,omitempty"`
	Sensitive    []string         `json:"sensitive,omitempty"`
	Shortens     bool             `json:"shortens,omitempty"`
	Callback     CallbackTerms    `json:"callback,omitzero"`
	Connection   string           `json:"connection,omitempty"`
}

// TermsOf returns the terms under which a tool runs.
func TermsOf(tool contracts.Tool) Terms {
	return Terms{
		tool.Effect, tool.Timeout, tool.QueueTimeout, tool.Attempts, tool.Backoff, tool.Summary, tool.Untrusted, tool.Sensitive,
		tool.Shorten != "", callbackTermsOf(tool.Callback), tool.Connection,
	}
}

func (c Call) waitsForPerson() bool {
	return slices.Contains([]State{Connection, Confirmation, Approval, Unknown, Question, Handoff}, c.State) && !c.Verifying() || c.ToolAsks()
}

// inDoubt reports whether the call may have changed something without saying so.
func (c Call) inDoubt() bool {
	return c.Effect != contracts.Read && anyLeftOpen(c.Attempts)
}

// Unsettled is inDoubt, less the attempts that a person has looked into.
func (c Call) Unsettled() bool {
	return c.Effect != contracts.Read && anyLeftOpen(c.Attempts[c.UncountedAttempts:])
}

func anyLeftOpen(attempts []Attempt) bool {
	return anyEndedAs(contracts.Unknown, attempts) || anyEndedAs(contracts.Accepted, attempts)
}

func anyEndedAs(outcome contracts.Outcome, attempts []Attempt) bool {
	return slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Outcome == outcome })
}

// Counts reports whether the call belongs in a total: policy has admitted it, and it is not known to have had no effect.
func (c Call) Counts() bool {
	switch {
	case c.Purpose != "" || c.ToolVersion == 0:
		return false
	case c.State != Ended:
		return c.Upgraded().Judgement != nil
	case c.Kind == "playbook":
		return len(c.Attempts) > 0 || c.Succeeded // some of its steps may stand
	}
	return c.Succeeded || anyEndedAs(contracts.Succeeded, c.Attempts)
}

// Run is the call of the outermost playbook that a step is part of.
func (c Call) Run() string { return cmp.Or(c.OuterRun, c.Parent) }
