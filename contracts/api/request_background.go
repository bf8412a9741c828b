package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// RequestBackground is what has led to a request, and what has come of it. It is there when one request is fetched.
type RequestBackground struct {
	Messages  []UserMessage    `json:"messages,omitempty" doc:"The task's last three messages before the request opened, oldest first."`
	Origins   []ArgumentOrigin `json:"origins,omitempty" doc:"Where each argument came from, if a rule for the tool has grounded or reads origin."`
	Condition string           `json:"condition,omitempty" doc:"The rule's when, for a caller who may decide approvals or read definitions."`
	Edits     []Edit           `json:"edits,omitempty" doc:"How people have changed the call's arguments, up to the edit that has closed this request, oldest first."`
	Retried   []Vote           `json:"retried,omitempty" doc:"For an unknown outcome that follows a retry: the votes that ordered it."`
	Next      string           `json:"next,omitempty" doc:"The call's next request, such as the one with the edited arguments."`
	Outcome   *CallOutcome     `json:"outcome,omitempty" doc:"What has come of the call so far, once the request is closed."`
}

// UserMessage is the text of a task's message, as far as a request shows it.
type UserMessage struct {
	Text string    `json:"text" doc:"Its first 2,000 bytes, with … after them if it has more."`
	By   string    `json:"by,omitempty" doc:"Who has sent it, if that is not the task's submitter."`
	Time time.Time `json:"time"`
}

// Edit is one person's change of a call's arguments.
type Edit struct {
	By      string           `json:"by"`
	Time    time.Time        `json:"time"`
	Request string           `json:"request" doc:"The request on which it was made."`
	Changes []ArgumentChange `json:"changes"`
}

// ArgumentChange is one argument that an edit has changed, added or removed.
type ArgumentChange struct {
	Path string `json:"path" example:"address.city"`
	Was  Value  `json:"was,omitempty"`
	Is   Value  `json:"is,omitempty"`
}

// CallOutcome is where a call stands.
type CallOutcome struct {
	State    string           `json:"state" enum:"waiting,under_way,succeeded,failed,not_run,unknown" doc:"With waiting, it waits for a person again."`
	Attempts int              `json:"attempts,omitempty"`
	Error    *contracts.Error `json:"error,omitempty" doc:"Of a playbook or an agent, only those who may read the task get the message."`
	Result   Value            `json:"result,omitempty" doc:"Only for those who may read the task. It is an excerpt if the result is large."`
}

// MaxDecidedAtOnce is how many requests one [Decisions] may name.
const MaxDecidedAtOnce = 50

// Decisions approves or rejects several approvals or confirmations, each as it stands.
type Decisions struct {
	Requests []string `json:"requests" minItems:"1" maxItems:"50"`
	Decision Choice   `json:"decision" enum:"approve,reject"`
	Comment  string   `json:"comment,omitempty" maxLength:"4096"`
}

// Decided is what has come of one of several decisions.
type Decided struct {
	Request string           `json:"request"`
	Status  RequestStatus    `json:"status,omitempty" doc:"The request's status after the vote. It is open while more votes are needed."`
	Error   *contracts.Error `json:"error,omitempty" doc:"Why it was skipped."`
}
