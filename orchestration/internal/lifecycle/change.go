package lifecycle

import (
	"bytes"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/state"
)

// change is one application of an input: a working copy of the task, and what is to be written.
type change struct {
	env   Env
	asker need.Asker
	out   Outcome

	task *state.Task
	// calls and requests are the open ones, and any others that the change has touched. Both are sorted by id.
	calls    []*trackedCall
	requests []*trackedRequest
	runs     map[string]*playbook.Run
	// lines are those of the locks that the change has looked at, by their values.
	lines map[string][]state.Place
	// resultFiles go with the results that this change gives, by their calls.
	resultFiles map[string][]contracts.File
	past        pastSoFar

	// signal, if it has a name, wakes a parked task even when nothing else is due.
	signal delivery.Signal
	// followUps run after the input, in order. A step on one call must be complete before another follows from it.
	followUps []func() error
	// eventsInStatus counts the events that the task's status has been updated for.
	eventsInStatus int
	// playbookWork counts towards maxPlaybookWork.
	playbookWork int
}

type trackedCall struct {
	state.ChangedCall
	changed bool
	// identity is kept once it has been asked for, since the arguments may be large.
	identity string
}

type trackedRequest struct {
	api.Request
	changed bool
}

func newChange(open state.Open, env Env) *change {
	c := &change{env: env, asker: need.Asker{Answers: env.Answers}}
	c.out.Task = open.Task.Clone()
	c.task = &c.out.Task
	for _, loaded := range open.Calls {
		c.calls = append(c.calls, &trackedCall{ChangedCall: state.ChangedCall{Call: loaded}})
	}
	for _, loaded := range open.Requests {
		c.requests = append(c.requests, &trackedRequest{Request: loaded})
	}
	return c
}

func (c *change) outcome() Outcome {
	for _, tracked := range c.calls {
		if tracked.changed {
			c.out.Calls = append(c.out.Calls, tracked.ChangedCall)
		}
	}
	for _, tracked := range c.requests {
		if tracked.changed {
			c.out.Requests = append(c.out.Requests, tracked.Request)
			c.refreshInSlack(tracked.Request)
		}
	}
	c.out.Open.Task = *c.task
	return c.out
}

func (c *change) afterwards(followUp func() error) { c.followUps = append(c.followUps, followUp) }

func (c *change) followUp() error {
	for len(c.followUps) > 0 {
		next := c.followUps[0]
		c.followUps = c.followUps[1:]
		if err := next(); err != nil {
			return err
		}
	}
	return nil
}

// record appends an event of the task's own conversation, and returns its seq.
func (c *change) record(data api.EventData) int64 { return c.recordUnder("", data) }

func (c *change) recordUnder(parent string, data api.EventData) int64 {
	return c.appendEvent(api.Event{Parent: parent, Data: data})
}

func (c *change) recordAbout(subject *call.Call, data api.EventData) {
	c.appendEvent(api.Event{Call: subject.ID, Parent: subject.Parent, Data: data})
}

func (c *change) appendEvent(event api.Event) int64 {
	c.task.LastEvent, c.task.UpdatedAt = c.task.LastEvent+1, c.env.Now
	event.Seq, event.Type, event.Time = c.task.LastEvent, event.Data.EventType(), c.env.Now
	c.out.Events = append(c.out.Events, event)
	return event.Seq
}

func (c *change) deliver(d delivery.Delivery) { c.out.Deliveries = append(c.out.Deliveries, d) }

// addCall starts to track a call that has just been proposed.
func (c *change) addCall(proposed call.Call) {
	proposed.ChangedAt = c.task.LastEvent
	c.track(&trackedCall{ChangedCall: state.ChangedCall{Call: proposed, New: true}, changed: true})
}

func (c *change) track(tracked *trackedCall) {
	at, _ := c.searchCall(tracked.ID)
	c.calls = slices.Insert(c.calls, at, tracked)
}

func (c *change) searchCall(id string) (at int, found bool) {
	return slices.BinarySearchFunc(c.calls, id, func(tracked *trackedCall, id string) int { return strings.Compare(tracked.ID, id) })
}

// saveCall takes the new state of a call that came from [change.call] or [change.open].
func (c *change) saveCall(after call.Call) {
	at, _ := c.searchCall(after.ID)
	tracked := c.calls[at]
	if after.ChangedAt = tracked.ChangedAt; after.State != tracked.State {
		after.ChangedAt = c.task.LastEvent
	}
	if !bytes.Equal(after.Arguments, tracked.Arguments) {
		tracked.Edited, tracked.identity = true, ""
	}
	tracked.Call, tracked.changed = after, true
}

func (c *change) searchRequest(id string) (at int, found bool) {
	return slices.BinarySearchFunc(c.requests, id, func(tracked *trackedRequest, id string) int { return strings.Compare(tracked.ID, id) })
}

func (c *change) saveRequest(request api.Request) {
	at, found := c.searchRequest(request.ID)
	if !found {
		c.requests = slices.Insert(c.requests, at, nil)
	}
	c.requests[at] = &trackedRequest{request, true}
}

func (c *change) saveResult(call string, result api.Value) { put(&c.out.Results, call, result) }

func (c *change) saveRun(call string, run *playbook.Run) {
	put(&c.runs, call, run)
	put(&c.out.Runs, call, *run)
}

// put makes the map if need be. Most changes need none.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
