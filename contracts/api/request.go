package api

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
)

// RequestKind says what a person is asked for.
type RequestKind string

const (
	// KindApproval asks whether a call may run.
	KindApproval RequestKind = "approval"
	// KindConfirmation asks the task's own user the same, before any approval.
	KindConfirmation RequestKind = "confirmation"
	// KindQuestion asks the task's own user for an answer.
	KindQuestion RequestKind = "question"
	// KindHandoff gives the task to a person, who hands it back with an answer or closes it.
	KindHandoff RequestKind = "handoff"
	// KindOutcome asks what became of a call that may have had its effect.
	KindOutcome RequestKind = "outcome"
	// KindConnection asks the task's own user to connect an account. It takes Reject, and closes by itself once their token is stored.
	KindConnection RequestKind = "connection"
)

// RequestStatus is open, or says how the request closed.
type RequestStatus string

// A request is Withdrawn when its task is cancelled or a late result answers it, and Edited when another has replaced it.
const (
	Open      RequestStatus = "open"
	Approved  RequestStatus = "approved"
	Rejected  RequestStatus = "rejected"
	Answered  RequestStatus = "answered"
	Connected RequestStatus = "connected"
	Closed    RequestStatus = "closed"
	Edited    RequestStatus = "edited"
	Expired   RequestStatus = "expired"
	Settled   RequestStatus = "settled"
	Withdrawn RequestStatus = "withdrawn"
)

// Request is something that waits for a person. What it asks never changes.
type Request struct {
	ID        string          `json:"id"`
	Kind      RequestKind     `json:"kind"`
	Status    RequestStatus   `json:"status"`
	Task      string          `json:"task"`
	Tenant    string          `json:"tenant,omitempty"`
	Call      string          `json:"call"`
	Tool      string          `json:"tool"`
	Agent     string          `json:"agent,omitempty" doc:"The agent on whose behalf the call is made."`
	Arguments json.RawMessage `json:"arguments"`
	Summary   string          `json:"summary" doc:"What the call would do, or the question."`
	Choices   []string        `json:"choices,omitempty" doc:"Suggested answers. Any other is taken too."`
	Reason    string          `json:"reason,omitempty" doc:"Why a person is asked, if the rule says or if that is not the ordinary policy."`
	Editable  []string        `json:"editable,omitzero" doc:"The only arguments that a decision may change. If it is absent, all may be."`

	ToolQuestion *ToolQuestion `json:"tool_question,omitempty" doc:"Set if the call's tool asks the question. It takes an answer that fits, or reject."`

	Connection string `json:"connection,omitempty" doc:"For the kind connection: the one for which the user has no token."`
	Link       string `json:"link,omitempty" doc:"Where the user connects it. Absent if only a backend can store its tokens."`

	Files []contracts.File `json:"files,omitempty" doc:"The files that the arguments name. Whoever may read the request may read them."`

	Rule          string           `json:"rule,omitempty" example:"policies[2]" doc:"The rule that has judged the call, if one has matched."`
	PolicyVersion int              `json:"policy_version,omitempty"`
	Facts         map[string]Value `json:"facts,omitempty" doc:"The results of the look-ups that the call was judged with."`
	Totals        map[string]Value `json:"totals,omitempty" doc:"Each total that the call was judged with, as a number that includes the call."`
	Changes       []FactChange     `json:"changes,omitempty" doc:"What has changed since the votes on the request that this one replaces."`

	Deciders
	Played    bool      `json:"played,omitempty" doc:"It is part of an evaluation, whose submitter decides it alone."`
	Replaces  string    `json:"replaces,omitempty" doc:"The request whose arguments were edited into these, or whose votes have lapsed or no longer suffice."`
	Votes     []Vote    `json:"votes,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`

	Escalation Escalation `json:"escalation,omitzero"`
	RemindAt   time.Time  `json:"remind_at,omitzero" doc:"When the reminder goes out. It is absent once it has."`

	SlackChannel string `json:"slack_channel,omitempty" doc:"The channel that the rule names, in which the request also appears."`
	SlackProblem string `json:"slack_problem,omitempty" doc:"When one request is fetched: why its message in Slack is missing or out of date."`

	LastMessage int64 `json:"last_message,omitempty" doc:"The seq of the task's latest message when the request opened."`
	RequestBackground

	Refused map[Choice]string `json:"refused,omitempty" doc:"When one open request is fetched: each decision that the caller could not make now, and why."`
}

// Deciders says whose votes a request needs.
type Deciders struct {
	Role         string `json:"role,omitempty" doc:"The role that an approver must also have."`
	Quorum       int    `json:"quorum,omitempty" doc:"How many different people must approve, or order a retry."`
	NotSubmitter bool   `json:"not_submitter,omitempty" doc:"Neither the task's submitter nor its user may decide."`
}

// Choice is what a person decides.
type Choice string

// An approval or a confirmation takes Approve or Reject; a question GiveAnswer, and a tool's also Reject;
// a handoff GiveAnswer or Close; an outcome one of the others.
const (
	Approve         Choice = "approve"
	Reject          Choice = "reject"
	GiveAnswer      Choice = "answer"
	Close           Choice = "close"
	SettleSucceeded Choice = "succeeded"
	SettleFailed    Choice = "failed"
	SettleRetry     Choice = "retry"
)

// Decision answers a request.
type Decision struct {
	Decision  Choice          `json:"decision,omitempty" enum:"approve,reject,answer,close,succeeded,failed,retry" doc:"It may be left out beside an answer."`
	Answer    string          `json:"answer,omitempty" maxLength:"1048576"`
	Arguments json.RawMessage `json:"arguments,omitempty" doc:"With approve: the arguments to run instead."`
	Comment   string          `json:"comment,omitempty" maxLength:"4096" doc:"The model reads the comment of reject and failed."`
	Result    Value           `json:"result,omitempty" doc:"The call's result, with succeeded."`
}

// Vote is a recorded decision.
type Vote struct {
	By       string    `json:"by"`
	Decision Choice    `json:"decision"`
	Comment  string    `json:"comment,omitempty"`
	Answer   string    `json:"answer,omitempty"`
	Time     time.Time `json:"time"`
	Via      string    `json:"via,omitempty" doc:"It is slack for a vote that was made there."`
	Lapsed   bool      `json:"lapsed,omitempty" doc:"When one request is fetched: the approval no longer counts, as after an edit or a change of the facts."`
}
