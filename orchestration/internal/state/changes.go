package state

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// Changes are all that one input does to the record. They are written together, and each row once.
type Changes struct {
	// Task is the task as it is afterwards.
	Task     Task
	Events   []api.Event
	Calls    []ChangedCall
	Requests []api.Request
	// Runs say how far playbooks have come, by their calls.
	Runs map[string]playbook.Run
	// Results are those that their events do not hold whole, by their calls.
	Results map[string]api.Value
	// Files are those that the task has taken.
	Files []contracts.File
	// Canned has the results of an evaluation that begins.
	Canned *[]api.CannedResult
	// NextStarts has, for a tool with a limit on its rate, the earliest time of its next start.
	NextStarts map[string]time.Time
	// Entries change totals, and Places the lines for locks. Both are in the order in which they happened.
	Entries    []Entry
	Places     []Place
	Deliveries []delivery.Delivery
	// Window, where there are tenants, bounds the offers among those. The rest are withheld.
	Window *OfferWindow
	// CallbackKeys let webhooks find the calls that have been accepted.
	CallbackKeys []CallbackKey
	// Used has what the replies among the events have used.
	Used []Used
	// Erase removes the task's content, once the rest is written.
	Erase bool
}

// ChangedCall is a call in its new state.
type ChangedCall struct {
	call.Call
	// Arguments may be large, so they are written only for a call that is New, or has been Edited.
	New, Edited bool
}

// Place is a call's place in the line for a lock. The first in line holds it.
type Place struct {
	Value, Task, Call, Tool string
	// Left takes the call out of the line. Otherwise it joins at the end.
	Left bool
}

// CallbackKey is what a webhook knows an accepted call by. Retry is as in [call.CalledBack].
type CallbackKey struct {
	Tool, Key, Call string
	Retry           int
}
