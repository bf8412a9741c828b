package console

import (
	"cmp"
	"html/template"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// entry is one item of a timeline. Its Kind is message, answer, thought, writing, reminder, note, fault, call, summary, past or instructions.
type entry struct {
	Kind     string
	Seq      int64
	Time     time.Time
	By, Text string
	// Aside says for whom or through whom By has written.
	Aside string
	// Link leads to the prompt of a round, or to another task.
	Link link
	// Markdown stands in for Text, if it is set.
	Markdown template.HTML
	Files    []contracts.File
	// Writes are those that a summary keeps.
	Writes []api.SummaryWrite
	// Usage and Took are those of the model's reply.
	Usage api.Usage
	Took  time.Duration
	Check *api.ReplyCheck
	Call  *callView
	// Past is the conversation that a client has sent along.
	Past []entry
}

type link struct{ Path, Name string }

// timeline folds events into entries. Each call is one entry, and holds those that happened under it.
type timeline struct {
	task  api.Task
	top   []*entry
	calls map[string]*callView
	// modelRequests are those under way, by the calls that they are under.
	modelRequests map[string]*entry
	// prompts has the link to the latest request under each call.
	prompts map[string]link
	replies []*entry
	// author is the entry whose text an answer would be: the model's reply, or nil after a person has closed a handoff.
	author *entry
	closer string
	// written are the arguments of each call as the model wrote them.
	written map[string]string
	// outliving are the calls that went on after their result in the transcript.
	outliving map[string]bool
}

func timelineOf(task api.Task, events []api.Event) []*entry {
	if len(events) == 0 {
		return nil
	}
	t := &timeline{
		task: task, calls: map[string]*callView{}, modelRequests: map[string]*entry{}, prompts: map[string]link{},
		written: map[string]string{}, outliving: outliving(task, events),
	}
	for _, event := range events {
		if event.Call != "" {
			t.callOf(event).add(event)
		}
		t.addRound(event)
		t.addMessage(event)
	}
	last := events[len(events)-1]
	if last.Seq == task.LastEvent {
		last.Time = time.Now()
	} else {
		t.leaveRequestsToLaterPage()
	}
	t.renderReplies()
	return t.finish(last.Time)
}

func outliving(task api.Task, events []api.Event) map[string]bool {
	calls := map[string]bool{}
	for _, wait := range task.WaitingFor {
		calls[wait.Call] = true
	}
	for _, event := range events {
		if _, late := event.Data.(*api.CallSettled); late {
			calls[event.Call] = true
		}
	}
	return calls
}

func (t *timeline) append(event api.Event, e entry) *entry {
	e.Seq, e.Time = event.Seq, event.Time
	parent := t.calls[event.Parent]
	if parent == nil {
		t.top = append(t.top, &e)
		return &e
	}
	if parent.Entries = append(parent.Entries, &e); parent.phase() == "queued" {
		parent.enter("running", event.Time)
	}
	return &e
}

func (t *timeline) callOf(event api.Event) *callView {
	if t.calls[event.Call] == nil {
		t.calls[event.Call] = &callView{
			ID: event.Call, Task: t.task.ID, Erased: t.task.Erased, Written: t.written[event.Call], outlivesResult: t.outliving[event.Call],
		}
		t.append(event, entry{Kind: "call", Call: t.calls[event.Call]})
	}
	return t.calls[event.Call]
}

// finish drops the model requests that are over, and draws each run of calls to one scale.
func (t *timeline) finish(now time.Time) []*entry {
	t.endModelRequests(func(under string, _ *entry) bool { return t.task.Status.Ended() && !t.outliving[under] })
	over := func(e *entry) bool { return e.Kind == "" }
	for _, c := range t.calls {
		c.Entries, c.State = slices.DeleteFunc(c.Entries, over), cmp.Or(c.State, "ended")
	}
	for _, wait := range t.task.WaitingFor {
		if c := t.calls[wait.Call]; c != nil {
			c.State = stateOf(wait)
		}
	}
	entries := slices.DeleteFunc(t.top, over)
	var run []*callView
	for _, e := range entries {
		if e.Call != nil {
			run = append(run, e.Call)
		} else {
			draw(run, now)
			run = nil
		}
	}
	draw(run, now)
	return entries
}

// callsIn lists the calls that are wanted, each before those under it.
func callsIn(entries []*entry, wanted func(*callView) bool) (calls []*callView) {
	for _, e := range entries {
		if e.Call == nil {
			continue
		}
		if wanted(e.Call) {
			calls = append(calls, e.Call)
		}
		calls = append(calls, callsIn(e.Call.Entries, wanted)...)
	}
	return calls
}
