package need

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Call asks for a call that has ended.
type Call struct {
	answeredBy[call.Call]
	ID string
}

// CallsSince asks for the task's calls whose state has changed since an event. They lack their arguments.
type CallsSince struct {
	answeredBy[[]call.Call]
	Event int64
}

// IdenticalCalls is [CallsSince] for the calls of one [call.Call.Identity].
type IdenticalCalls struct {
	answeredBy[[]call.Call]
	Identity string
	Since    int64
}

// Request asks for a request that is not one of the task's open ones.
type Request struct {
	answeredBy[api.Request]
	ID string
}

// Excerpt asks for part of the result of one of the task's calls, as [transcript.ExcerptAt] gives it.
type Excerpt struct {
	answeredBy[string]
	Call   string
	Offset int
}

// Chunks asks for the parts of a large result, which are then no longer kept.
type Chunks struct {
	answeredBy[[][]byte]
	Claim contracts.Claim
}

// File asks for a file that is whole, whoever's it is. It is not removed until the change is committed.
type File struct {
	answeredBy[state.File]
	ID string
}

// TaskFile asks for a file that a task has.
type TaskFile struct {
	answeredBy[contracts.File]
	Task, ID string
}

// Run asks how far a call to a playbook has come.
type Run struct {
	answeredBy[playbook.Run]
	Call string
}

// CannedResults asks for those of the task's evaluation.
type CannedResults struct{ answeredBy[[]api.CannedResult] }

// Workers asks how many serve a tool.
type Workers struct {
	answeredBy[int]
	Tool string
}

// ToolUse asks how busy a tool is. No other call to it starts until the change is committed.
type ToolUse struct {
	answeredBy[Use]
	Tool string
}

// Use is what a tool's limits are held against.
type Use struct {
	Running int
	// NextStart is the earliest time that the limit on its rate allows.
	NextStart time.Time
}

// Total asks where a total stands for one key. Nobody else changes that until the change is committed.
type Total struct {
	answeredBy[Sum]
	state.Total
	Key    string
	Window time.Duration
}

// Sum is a total for one key.
type Sum struct {
	Amount decimal.Decimal
	// OfOpenCalls has the part of each of the task's open calls.
	OfOpenCalls map[string]decimal.Decimal
	// Counting says that the calls on record are still being added.
	Counting bool
}

// Line asks who wants a lock: in their order, the task's own calls and the first of any other task. Nobody else joins or leaves until the change is committed.
type Line struct {
	answeredBy[[]state.Place]
	Value string
}

// CallbackKey asks what has come under the key of an accepted call. Nothing more comes until the change is committed.
type CallbackKey struct {
	answeredBy[KeyUse]
	Tool, Key string
}

// KeyUse has up to two of the calls that have a key, and the webhooks that have come for it before any call.
type KeyUse struct {
	Calls []string
	Early []call.CalledBack
}

// Token asks whether a user has one for a connection. If not, none is stored until the change is committed.
type Token struct {
	answeredBy[bool]
	Tenant, User, Connection string
}

// LockOrder sorts needs, so that changes which lock the same things do so in the same order.
func LockOrder(a, b Need) int { return strings.Compare(lockedBy(a), lockedBy(b)) }

func lockedBy(n Need) string {
	switch n := n.(type) {
	case File:
		return "file " + n.ID
	case Line:
		return "line " + n.Value
	case Token:
		return "token " + n.Connection
	case Total:
		return fmt.Sprintf("total %s %x", n.Name, sha256.Sum256([]byte(n.Key))) // as the record sorts them when it writes
	}
	return ""
}

// Definition asks for a version that is not in force.
type Definition struct {
	answeredBy[*definition.Version]
	Ref definition.Ref
}

// NewVersion asks that a definition be stored, without putting it in force.
type NewVersion struct {
	answeredBy[definition.Ref]
	Kind definition.Kind
	Name string
	// Source is its JSON.
	Source string
}
