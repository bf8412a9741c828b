package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// Open is a task with all that it has under way. Its size does not grow with what has ended.
type Open struct {
	Task Task
	// Calls are those that have not ended, oldest first.
	Calls []call.Call
	// Requests are those that the calls wait for, oldest first.
	Requests []api.Request
}

// HoldsUpTask is false once the transcript has a result for the call, or for the one that it is part of.
func (o Open) HoldsUpTask(c call.Call) bool {
	if c.Reported || c.Parent == "" {
		return !c.Reported
	}
	parent := slices.IndexFunc(o.Calls, func(other call.Call) bool { return other.ID == c.Parent })
	return parent < 0 || o.HoldsUpTask(o.Calls[parent])
}

// Reminders lists those that are still to come.
func (o Open) Reminders() []api.Reminder {
	reminders := []api.Reminder{}
	for _, c := range o.Calls {
		if c.State == call.Scheduled {
			reminders = append(reminders, api.Reminder{ID: c.ID, At: c.Due.In(o.Task.Zone()), Text: c.Reminder})
		}
	}
	return reminders
}

// Waits names everything that the task waits for. workers counts those of each tool that has a queued call.
func (o Open) Waits(now time.Time, workers map[string]int) []api.Wait {
	waits := make([]api.Wait, len(o.Calls))
	for i, c := range o.Calls {
		waits[i] = o.waitOf(c, workers[c.Tool])
	}
	if turn := o.Task.Turn; turn.Status == api.Running && !slices.ContainsFunc(o.Calls, o.HoldsUpTask) {
		wait := api.Wait{Kind: api.WaitModel, Summary: "the model's reply"}
		if now.Before(turn.RetryAt) {
			wait.Summary, wait.Until = "another try at the model", turn.RetryAt
		}
		waits = append(waits, wait)
	}
	return waits
}

var heldFor = map[api.WaitKind]string{api.WaitPause: "the end of ", api.WaitLock: "the lock ", api.WaitTotal: "the counting of the total "}

func (o Open) waitOf(c call.Call, workers int) api.Wait {
	wait := api.Wait{Tool: c.Tool, Call: c.ID, Request: c.Request, Until: c.Due, Progress: c.Progress.Text}
	state := c.State
	if c.ToolAsks() { // also while its attempt runs
		state = call.Asking
	}
	switch state {
	case call.WithClient:
		wait.Kind, wait.Summary = api.WaitClient, "the client's result of "+c.Tool
	case call.Running:
		wait.Kind, wait.Summary = api.WaitResult, "the result of "+c.Tool
	case call.Accepted:
		wait.Kind, wait.Summary, wait.Until = api.WaitCallback, "the outcome of "+c.Tool+", which has been accepted", c.Later.ExpiresAt
	case call.Steps:
		wait.Kind, wait.Summary = api.WaitSteps, "the steps of "+cmp.Or(c.Step, c.Tool)
		if conversation := o.Task.Steps[c.ID]; conversation != nil && conversation.Delegated {
			wait.Summary = "the answer of the agent " + c.Tool
		}
	case call.Scheduled:
		wait.Kind, wait.Summary = api.WaitReminder, "a reminder: "+c.Reminder
	case call.Backoff:
		wait.Kind, wait.Summary = api.WaitRetry, fmt.Sprintf("attempt %d at %s", c.NextAttempt(), c.Tool)
	case call.LookingUp:
		wait.Kind, wait.Summary = api.WaitFacts, "the facts that policy needs to judge "+c.Tool
	case call.Held:
		wait.Kind, wait.Summary = c.Hold.Kind, heldFor[c.Hold.Kind]+c.Hold.Name
	case call.Queued:
		wait.Kind, wait.Summary = api.WaitWorker, fmt.Sprintf("a worker for %s (%d running)", c.Tool, workers)
		if c.IsForClient() {
			wait.Kind, wait.Summary = api.WaitClient, "the client, to take the call to "+c.Tool
		}
	default:
		if c.Verifying() {
			wait.Kind, wait.Summary = api.WaitVerify, "a look-up of whether "+c.Tool+" has taken effect"
		} else if at := slices.IndexFunc(o.Requests, func(r api.Request) bool { return r.ID == c.Request }); at >= 0 {
			wait.Kind, wait.Summary, wait.Link = api.WaitKind(o.Requests[at].Kind), o.Requests[at].Summary, o.Requests[at].Link
		}
	}
	return wait
}

// IsForUser reports whether requests of a kind are put to the task's own user. The others are put to approvers.
func IsForUser(kind api.RequestKind) bool {
	return kind == api.KindConfirmation || kind == api.KindQuestion || kind == api.KindConnection
}
