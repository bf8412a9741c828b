// Package contracts holds what Callyard's programs agree on: the worker
// protocol and the error codes. docs/worker-protocol.md tells it in full.
package contracts

import (
	"encoding/json"
	"time"
)

// Stream is the JetStream stream that holds the backlog. Each tool has a
// consumer on it, named after the tool.
const Stream = "CALLYARD_V1"

// The clock of the protocol.
const (
	Lease         = 10 * time.Second
	RenewEvery    = 3 * time.Second
	RegisterEvery = 4 * time.Second
)

// ChunkBytes is the most of a result that one message carries. In base64 it
// stays below NATS's 1 MiB.
const ChunkBytes = 512 << 10

// MaxChunks holds a string of MaxResultBytes even if JSON spends six bytes on each of them.
const MaxChunks = 6*MaxResultBytes/ChunkBytes + 1

// Verb is one step of the protocol.
type Verb string

// The orchestrator publishes on VerbCall. The others are a worker's requests.
const (
	VerbCall     Verb = "call"
	VerbRegister Verb = "register"
	VerbStart    Verb = "start"
	VerbRenew    Verb = "renew"
	VerbChunk    Verb = "chunk"
	VerbFinish   Verb = "finish"
)

// Subject ends in the tool's name, so that NATS permissions can confine a worker to its tools.
func (v Verb) Subject(tool string) string { return "callyard.v1." + string(v) + "." + Token(tool) }

// Subjects matches the verb's subject for every tool.
func (v Verb) Subjects() string { return v.Subject("") + "*" }

// PullSubject is where a worker asks for the next [Offer] of a tool.
func PullSubject(tool string) string {
	return "$JS.API.CONSUMER.MSG.NEXT." + Stream + "." + Token(tool)
}

// InboxPrefix starts the subjects on which a worker gets answers about a tool.
func InboxPrefix(tool string) string { return "_INBOX.callyard." + Token(tool) + "." }

// Reply is the answer to every request. After an error with the code
// [Unavailable], or no answer, the worker asks again; any other error is final.
type Reply[T any] struct {
	OK    *T     `json:"ok,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// Register announces that a worker serves a tool. It is repeated as a sign of life.
type Register struct {
	Worker  string `json:"worker"`
	Tool    Tool   `json:"tool"`
	Leaving bool   `json:"leaving,omitempty"`
}

// Registered names the version under which the worker's definition is stored.
type Registered struct {
	Version int `json:"version"`
}

// Offer is a queued attempt. It grants nothing: only [Start] does.
type Offer struct {
	Call     string    `json:"call"`
	Attempt  int       `json:"attempt"`
	QueuedAt time.Time `json:"queued_at"`
}

// Claim identifies one worker's try at an offer.
type Claim struct {
	Call    string `json:"call"`
	Attempt int    `json:"attempt"`
	// Token is fresh for each offer taken.
	Token string `json:"token"`
}

// Start asks for leave to run. Asking again with the same token is harmless.
type Start struct {
	Claim
	Worker  string `json:"worker"`
	Version int    `json:"version"`
	// Asks says that the worker can put a [Question], and go on from its answer.
	Asks bool `json:"asks,omitempty"`
	// Sandboxes says that the worker tells the tool of [Started.Sandbox]. No other gets a call that has one.
	Sandboxes bool `json:"sandboxes,omitempty"`
}

// Action is what a worker is told to do with an offer.
type Action string

const (
	// Run means: acknowledge the offer and run it.
	Run Action = "run"
	// Skip means: acknowledge the offer and forget it.
	Skip Action = "skip"
	// Later means: hand the offer back, to be delivered again after the delay.
	Later Action = "later"
)

// Started answers [Start].
type Started struct {
	Action Action `json:"action"`

	Arguments json.RawMessage `json:"arguments,omitempty"`
	Task      string          `json:"task,omitempty"`
	User      string          `json:"user,omitempty"`
	Tenant    string          `json:"tenant,omitempty"`
	// Sandbox names the copy of the tool's data that an evaluation works on. It is empty for real work.
	Sandbox string `json:"sandbox,omitempty"`
	// Sensitive names the arguments that the worker must keep out of its logs and spans.
	Sensitive []string `json:"sensitive,omitempty"`
	Timeout   Millis   `json:"timeout_ms,omitempty"`
	Lease     Millis   `json:"lease_ms,omitempty"`
	// Callback is the URL that ends the call, if its tool may finish later. It is a secret.
	Callback string `json:"callback,omitempty"`
	// Files are those that the arguments name.
	Files []File `json:"files,omitempty"`
	// AccessToken is the user's own, if the tool names a connection. It is a secret.
	AccessToken string `json:"access_token,omitempty"`

	// AskFor is how long the running attempt may wait for the answer to a [Question]. Without it, the attempt may ask none.
	AskFor Millis `json:"ask_for_ms,omitempty"`
	// State and Answers go on from an earlier attempt that has ended with questions.
	State   string   `json:"state,omitempty"`
	Answers []Answer `json:"answers,omitempty"`

	Delay Millis `json:"delay_ms,omitempty"`
	// Busy says that the tool is at a limit, so other offers would fare no better during the delay.
	Busy bool `json:"busy,omitempty"`
}

// Renew extends a lease.
type Renew struct {
	Claim
	// Progress, if set, is the handler's latest word of how far it has come.
	Progress string `json:"progress,omitempty"`
	// Question is sent with every renewal until one brings its answer.
	Question *Question `json:"question,omitempty"`
}

// Renewed answers [Renew].
type Renewed struct {
	// Stop asks the handler to end. The worker renews until it has.
	Stop bool `json:"stop"`
	// Answer is that to the renewal's question, once there is one.
	Answer *Answer `json:"answer,omitempty"`
}

// Chunk carries part of a result that is too large for one message.
type Chunk struct {
	Claim
	Index int    `json:"index"`
	Data  []byte `json:"data"`
}

// Outcome is what a worker knows about an attempt.
type Outcome string

const (
	// Succeeded comes with a result.
	Succeeded Outcome = "succeeded"
	// Failed is definite and final.
	Failed Outcome = "failed"
	// NoEffect means that nothing happened, and that another attempt may work.
	NoEffect Outcome = "no_effect"
	// Unknown means that the effect may have happened.
	Unknown Outcome = "unknown"
	// Accepted means that the call's outcome comes later. A worker reports it as Succeeded with [Finish.Accepted].
	Accepted Outcome = "accepted"
	// Asked means that the call goes on once the user has answered. A worker reports it as Unknown with [Finish.Questions].
	Asked Outcome = "asked"
)

// Finish reports the end of an attempt. It is sent until it is confirmed.
type Finish struct {
	Claim
	Outcome Outcome `json:"outcome"`

	// A success has a result, or says how many chunks held it, or how large
	// the result was that exceeded MaxResultBytes.
	Result       json.RawMessage `json:"result,omitempty"`
	Chunks       int             `json:"chunks,omitempty"`
	DroppedBytes int             `json:"dropped_bytes,omitempty"`
	// Accepted says of a success that the work was only taken on. The result is then the first response.
	Accepted bool `json:"accepted,omitempty"`
	// Files are the ids of the attempt's uploads that belong to a success.
	Files []string `json:"files,omitempty"`

	// Questions make the call wait for the user. The next attempt gets their answers, and State as it is.
	Questions []Question `json:"questions,omitempty"`
	State     string     `json:"state,omitempty"`

	// Error is for the model. Detail is for operators, and never reaches the model.
	Error      *Error `json:"error,omitempty"`
	Detail     string `json:"detail,omitempty"`
	RetryAfter Millis `json:"retry_after_ms,omitempty"`
	// TokenRefused says of NoEffect that the service did not take [Started.AccessToken].
	TokenRefused bool `json:"token_refused,omitempty"`
}

// Confirmed answers [Chunk] and [Finish].
type Confirmed struct{}
