package lifecycle

import (
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// Each value has a line of calls, and the first in it holds the lock. A call joins all its lines in one
// change, so any two calls stand in the same order in each, and neither can wait for the other in a circle.

func (v view) JoinLines(subject call.Call, values []string) (joined []string, wait call.Hold) {
	c, joined := v.c, append([]string{}, values...)
	for _, playbook := range c.ancestors(subject) {
		for i, value := range joined {
			// A step takes turns only with the other steps of a playbook that holds its lock.
			if slices.Contains(playbook.Locks, value) {
				joined[i] += " within " + playbook.ID
			}
		}
		// Two playbooks could each hold what the other's step waits for.
		if len(playbook.Locks) > 0 {
			wait.Within = subject.QueueTimeout.Duration()
		}
	}
	if !slices.Equal(joined, subject.Locks) {
		c.leaveLines(subject, subject.Locks)
		for _, value := range joined {
			place := state.Place{Value: value, Task: c.task.ID, Call: subject.ID, Tool: subject.Tool}
			put(&c.lines, value, append(c.line(value), place))
			c.out.Places = append(c.out.Places, place)
		}
	}
	for _, value := range slices.Backward(joined) {
		if line := c.line(value); len(line) > 0 && line[0].Call != subject.ID {
			wait.Kind, wait.Name, wait.Holder = api.WaitLock, value, line[0].Call
		}
	}
	return joined, wait
}

// release lets a cancelled playbook keep its locks while one of its steps is open, since that step's outcome may be unknown.
func (c *change) release(subject *call.Call, values []string) error {
	for _, open := range c.openCalls() {
		if !subject.Cancelled || open.Purpose != "" {
			continue
		}
		above, err := c.callsAbove(open)
		if err != nil || slices.ContainsFunc(above, func(parent call.Call) bool { return parent.ID == subject.ID }) {
			subject.Locks = values
			return err
		}
	}
	c.leaveLines(*subject, values)
	return nil
}

// releaseAbove frees the locks that were kept for a step which has now ended.
func (c *change) releaseAbove(step call.Call) error {
	above, err := c.callsAbove(step)
	for _, playbook := range above {
		if kept := playbook.Locks; err == nil && playbook.State == call.Ended && len(kept) > 0 {
			playbook.Locks = nil
			err = c.release(&playbook, kept)
			c.saveCall(playbook)
		}
	}
	return err
}

// callsAbove is [change.ancestors] with those that have ended too.
func (c *change) callsAbove(of call.Call) (above []call.Call, err error) {
	for of.Parent != "" {
		if of, err = c.call(of.Parent); err != nil {
			return nil, err
		}
		above = append(above, of)
	}
	return above, nil
}

// leaveLines hands each lock that the call has held to the next in line.
func (c *change) leaveLines(subject call.Call, values []string) {
	for _, value := range values {
		line := c.line(value)
		held := len(line) > 0 && line[0].Call == subject.ID
		line = slices.DeleteFunc(line, func(place state.Place) bool { return place.Call == subject.ID })
		put(&c.lines, value, line)
		c.out.Places = append(c.out.Places, state.Place{Value: value, Call: subject.ID, Left: true})
		switch {
		case !held || len(line) == 0:
		case line[0].Task == c.task.ID:
			next := line[0].Call
			c.afterwards(func() error { return c.recheck(next) })
		default:
			c.deliver(delivery.Delivery{Handover: line[0].Task})
		}
	}
}

func (c *change) line(value string) []state.Place {
	if line, known := c.lines[value]; known {
		return line
	}
	stored, _ := need.GetOrGuess(&c.asker, need.Line{Value: value}, nil) // a list is never refused
	return slices.Clone(stored)
}
