package task

import (
	"cmp"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// outlook is what a task does next. It follows from the task and its open calls alone.
type outlook struct {
	status api.Status
	// ask says that the model's turn has come.
	ask bool
	// busy says that a worker has a call, or may take one at any moment.
	busy bool
	// due is the earliest timer.
	due time.Time
	// idle says that nothing is open, unread or scheduled.
	idle bool
}

func outlookOf(task record.Task, open []call.Call, now time.Time) outlook {
	o := outlook{status: task.Turn.Status}
	if !o.status.Ended() {
		o.status = api.Running
	}
	blocked := false
	for _, c := range open {
		o.due = earlier(o.due, c.Due)
		o.busy = o.busy || c.State == call.Queued || c.State == call.Running
		if !c.Reported {
			blocked = true
			if c.Request != "" {
				o.status = api.Waiting
			}
		}
	}
	if o.status == api.Running {
		o.due = earlier(o.due, outOfTimeAt(task.Spent))
	}
	switch {
	case o.status.Ended():
		o.idle = len(open) == 0
	case blocked:
	case now.Before(task.Turn.RetryAt):
		o.due = earlier(o.due, task.Turn.RetryAt)
	default:
		o.ask = true
	}
	return o
}

// earlier treats the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (c *change) outlook() (outlook, error) {
	open, err := c.OpenCalls(c.Context(), c.Task.ID)
	return outlookOf(*c.Task, open, c.Now), err
}

// conclude ends every change that recorded something. It sets the status, and
// signals a parked workflow if that now waits for the wrong thing. Parking
// takes the same lock, so neither can miss the other.
func (c *change) conclude() error {
	next, err := c.outlook()
	if err != nil {
		return err
	}
	c.Task.Turn.Status = next.status
	if c.keepTime(); next.status == api.Running {
		next.due = earlier(next.due, outOfTimeAt(c.Task.Spent))
	}
	parked := c.Task.Drive
	outdated := next.ask || next.idle == parked.Open || !earlier(next.due, parked.Timer).Equal(parked.Timer)
	if !parked.Driven && (outdated || c.signal.Name != "") {
		c.wake()
	}
	return nil
}

// attendAfter is how late a workflow may be before it is signalled again. That
// revives one which was terminated, or misled by an Advance that Temporal had given up.
const attendAfter = time.Minute

func (c *change) wake() {
	c.signal.Task, c.signal.Name = c.Task.ID, cmp.Or(c.signal.Name, record.SignalResult)
	c.Deliver(record.Delivery{Signal: &c.signal})
	c.drive()
}

func (c *change) drive() {
	c.Task.Drive = record.Drive{Driven: true, AttendAt: c.Now.Add(attendAfter)}
}

func (c *change) record(data api.EventData) int64 { return c.Append(api.Event{Data: data}) }

func (c *change) complete(output api.Value) {
	c.Task.Turn.Status, c.Task.Turn.Output = api.Completed, output
	c.end(&api.TaskCompleted{}, "")
}

func (c *change) fail(cause *contracts.Error) {
	c.Task.Turn.Status, c.Task.Turn.Error = api.Failed, cause
	c.end(&api.TaskFailed{Error: *cause}, cause.Code)
}

func (c *change) end(event api.EventData, code contracts.Code) {
	c.record(event)
	c.announce(event, record.Webhook{Code: code})
}
