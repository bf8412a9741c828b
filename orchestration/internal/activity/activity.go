// Package activity says what the overview counts of a change to a task, and how such counts add up. It is pure.
package activity

import (
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/state"
)

// measure names something that is counted. The record stores these names.
type measure string

const (
	started        measure = "started"
	completed      measure = "completed"
	failed         measure = "failed"
	cancelled      measure = "cancelled"
	approvals      measure = "approvals"
	otherRequests  measure = "requests"
	holds          measure = "holds"
	attempts       measure = "attempts"
	failedAttempts measure = "failed_attempts"
	modelErrors    measure = "model_errors"
	invalidCalls   measure = "invalid_calls"
	expired        measure = "expired"
)

// Counts are what one agent's tasks have done. They name no task and no person, so they may outlive both.
type Counts struct {
	Agent     string            `json:"agent,omitempty"`
	Events    map[measure]int64 `json:"events,omitempty"`
	Decisions durations         `json:"decisions,omitempty"`
	Usage     api.Usage         `json:"usage,omitzero"`
}

// Of counts a change. Nothing of an evaluation counts.
func Of(changes state.Changes) Counts {
	c := Counts{Agent: changes.Task.Agent}
	if changes.Task.Evaluation != nil {
		return c
	}
	for _, event := range changes.Events {
		if event.Seq == 1 {
			c.count(started, 1)
		}
		c.countEvent(event, changes.Requests)
	}
	for _, used := range changes.Used {
		c.Usage = usage.Add(c.Usage, used.Usage)
	}
	return c
}

func (c *Counts) countEvent(event api.Event, requests []api.Request) {
	switch data := event.Data.(type) {
	case *api.TaskCompleted:
		c.count(completed, 1)
	case *api.TaskFailed:
		c.count(failed, 1)
	case *api.TaskCancelled:
		c.count(cancelled, 1)
	case *api.CallHeld:
		c.count(holds, 1)
	case *api.ModelError:
		c.count(modelErrors, 1)
	case *api.AttemptEnded:
		c.countAttempt(data)
	case *api.CallResult:
		if data.Error != nil && (data.Error.Code == contracts.InvalidArguments || data.Error.Code == contracts.UnknownTool) {
			c.count(invalidCalls, 1)
		}
	case *api.RequestOpened:
		if data.Kind == api.KindApproval {
			c.count(approvals, 1)
		} else {
			c.count(otherRequests, 1)
		}
	case *api.RequestClosed:
		at := slices.IndexFunc(requests, func(r api.Request) bool { return r.ID == data.Request && r.Kind == api.KindApproval })
		if at >= 0 && data.Status == api.Expired {
			c.count(expired, 1)
		} else if at >= 0 && (data.Status == api.Approved || data.Status == api.Rejected) {
			c.Decisions.add(durationsOf(event.Time.Sub(requests[at].CreatedAt)))
		}
	}
}

func (c *Counts) countAttempt(attempt *api.AttemptEnded) {
	if attempt.Late { // it was counted when it was given up
		return
	}
	c.count(attempts, 1)
	if slices.Contains([]contracts.Outcome{contracts.Failed, contracts.NoEffect, contracts.Unknown}, attempt.Outcome) {
		c.count(failedAttempts, 1)
	}
}

func (c *Counts) count(what measure, n int64) {
	if c.Events == nil {
		c.Events = map[measure]int64{}
	}
	c.Events[what] += n
}

// Empty reports whether nothing has been counted.
func (c Counts) Empty() bool {
	return len(c.Events) == 0 && len(c.Decisions) == 0 && c.Usage == api.Usage{}
}

// Add shares no memory with more afterwards.
func (c *Counts) Add(more Counts) {
	for what, n := range more.Events {
		c.count(what, n)
	}
	c.Decisions.add(more.Decisions)
	c.Usage = usage.Add(c.Usage, more.Usage)
}

func (c Counts) view() api.Activity {
	n := c.Events
	return api.Activity{
		Started: n[started], Completed: n[completed], Failed: n[failed], Cancelled: n[cancelled],
		Approvals: n[approvals], OtherRequests: n[otherRequests], Holds: n[holds],
		Attempts: n[attempts], FailedAttempts: n[failedAttempts], ModelErrors: n[modelErrors], InvalidCalls: n[invalidCalls],
		Decided: c.Decisions.count(), Expired: n[expired], MedianSeconds: c.Decisions.percentile(50), P90Seconds: c.Decisions.percentile(90),
		Usage: c.Usage,
	}
}
