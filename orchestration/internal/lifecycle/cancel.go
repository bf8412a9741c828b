package lifecycle

import (
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Cancel stops all that a task has under way, reminders too. A task with nothing to stop stays as it is.
type Cancel struct{ By string }

func (in Cancel) apply(c *change) error {
	if !CanCancel(*c.task, c.openCalls()) {
		return nil
	}
	err := c.stopWork(api.Cancelled)
	c.task.Turn.Output, c.task.Turn.Error = nil, nil
	c.endTurn(&api.TaskCancelled{By: in.By}, "")
	c.signal.Name = delivery.SignalCancel
	return err
}

// stopWork drops the model request and ends the open calls. The status is set first, since a call's end would set another.
func (c *change) stopWork(status api.Status) error {
	c.withdrawModelRequests(nil)
	c.task.Turn.Status, c.task.Steps = status, nil
	open := c.openCalls()
	for _, subject := range open {
		progress, err := c.progressOf(subject, open)
		if err == nil {
			_, err = c.step(subject, call.Cancel{Progress: progress})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CancelReminder cancels one reminder.
type CancelReminder struct{ ID string }

func (in CancelReminder) apply(c *change) error {
	if at, found := c.searchCall(in.ID); !found || c.calls[at].State != call.Scheduled {
		return contracts.Errorf(contracts.NotFound, "this task has no such reminder")
	}
	return c.stepByID(in.ID, call.Cancel{})
}

// Erase cancels a task's open work and removes its content. Who decided on which tool, and when, remains.
type Erase struct{ By string }

func (in Erase) apply(c *change) error {
	if c.task.Erased {
		return nil
	}
	if err := errors.Join(Cancel(in).apply(c), c.followUp()); err != nil {
		return err
	}
	// Nobody could settle an outcome without its arguments, so its locks would never be free.
	for _, subject := range c.openCalls() {
		above, err := c.callsAbove(subject)
		if err != nil {
			return err
		}
		for _, holder := range append(above, subject) {
			c.leaveLines(holder, holder.Locks)
		}
		if subject.Request == "" {
			continue
		}
		if err := c.closeRequest(&subject, api.Withdrawn); err != nil {
			return err
		}
	}
	c.record(&api.TaskErased{By: in.By})
	// The calls go too, so that a worker's late report finds nothing to add to.
	*c.task, c.calls, c.out.Erase = withoutContent(*c.task), nil, true
	return nil
}

// withoutContent lists what stays, so a new member is erased until someone adds it here.
func withoutContent(t state.Task) state.Task {
	kept := state.Task{
		ID: t.ID, Tenant: t.Tenant, Agent: t.Agent, CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt, LastEvent: t.LastEvent, Head: t.Head,
		Usage: t.Usage, Erased: true, Turn: state.Turn{Status: t.Turn.Status}, Workflow: t.Workflow, Undoes: t.Undoes,
	}
	if t.Submitter != t.User {
		kept.Submitter = t.Submitter
	}
	if t.Evaluation != nil {
		kept.Evaluation = &state.Evaluation{}
	}
	return kept
}
