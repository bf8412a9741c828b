package console

import (
	"cmp"
	"html/template"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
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
		t.add(event)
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

func (t *timeline) add(event api.Event) {
	t.addRound(event)
	switch data := event.Data.(type) {
	case *api.Message:
		sender, aside := t.senderOf(event, data)
		t.append(event, entry{Kind: "message", By: sender, Aside: aside, Text: data.Text, Files: data.Files})
	case *api.History:
		t.addHistory(event, data)
	case *api.DecisionMade:
		if data.Decision == api.Close {
			t.author, t.closer = nil, data.By
		}
	case *api.Answer:
		if t.author == nil {
			t.author = t.append(event, entry{By: cmp.Or(t.closer, t.modelUnder(event.Parent))})
		}
		t.author.Kind, t.author.Text = "answer", api.Text(data.Output)
	case *api.CallSettled:
		t.addOutcome(event, data)
	case *api.Correction:
		t.append(event, entry{Kind: "note", By: "The reply was not accepted", Text: data.Error.Message})
	case *api.TaskFailed:
		t.append(event, entry{Kind: "fault", By: "The task failed", Text: data.Error.Message})
	case *api.TaskCancelled:
		t.append(event, entry{Kind: "note", By: "Cancelled" + by(data.By)})
	case *api.UndoStarted:
		t.addUndo(event, data)
	case *api.TriggerFired:
		t.append(event, entry{Kind: "note", By: "Fired by the trigger " + data.Trigger, Text: prefixed("By hand, by ", data.By)})
	case *api.TaskErased:
		t.append(event, entry{Kind: "note", By: "Erased" + by(data.By)})
	}
}

// senderOf gives the user's name only to what the task's own submitter has passed on.
func (t *timeline) senderOf(event api.Event, message *api.Message) (sender, aside string) {
	switch user := t.task.User; {
	case event.Parent != "":
		return "Input", ""
	case user == "" || message.By == "" || message.By == user:
		return cmp.Or(user, message.By, "User"), ""
	case message.By == t.task.Submitter:
		return user, "via " + message.By
	default:
		return message.By, "in the conversation of " + user
	}
}

// addHistory folds it away, since it is only what the client says was said.
func (t *timeline) addHistory(event api.Event, said *api.History) {
	switch speaker := t.task.Agent; {
	case t.task.Erased:
	case said.Role == api.RoleSystem:
		t.append(event, entry{Kind: "instructions", Text: said.Text})
	default:
		if said.Role == api.RoleUser {
			speaker = cmp.Or(t.task.User, "User")
		}
		if len(t.top) == 0 {
			t.append(event, entry{Kind: "past"})
		}
		past := &t.top[0].Past
		if said.File == nil || said.Text != "" || len(*past) == 0 {
			*past = append(*past, entry{By: speaker, Text: said.Text})
		}
		if last := &(*past)[len(*past)-1]; said.File != nil {
			last.Files = append(last.Files, *said.File)
		}
	}
}

// addOutcome shows why the agent speaks again unasked. The call itself may be far above.
func (t *timeline) addOutcome(event api.Event, outcome *api.CallSettled) {
	switch {
	case t.task.Erased:
	case outcome.Tool != toolnames.SetReminder && outcome.Error != nil:
		t.append(event, entry{Kind: "note", By: outcome.Tool + " has ended", Text: outcome.Error.Message})
	case outcome.Tool != toolnames.SetReminder:
		t.append(event, entry{Kind: "note", By: outcome.Tool + " has succeeded"})
	case outcome.Error == nil:
		t.append(event, entry{Kind: "reminder", By: "Reminder", Text: api.Text(outcome.Result)})
	}
}

func by(name string) string { return prefixed(" by ", name) }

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
