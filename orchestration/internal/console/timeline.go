package console

import (
	"cmp"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// entry is one item of a timeline. Its Kind is message, answer, thought, writing, note, fault or call.
type entry struct {
	Kind     string
	Seq      int64
	Time     time.Time
	By, Text string
	// Usage and Took are those of the model's reply.
	Usage api.Usage
	Took  time.Duration
	Call  *story
}

// timeline folds events into entries. Each call is one entry, and holds those that happened under it.
type timeline struct {
	task    api.Task
	top     []*entry
	stories map[string]*story
	// asking and replied are the latest model request and reply under each parent.
	asking, replied map[string]*entry
	written         map[string]string
}

func timelineOf(task api.Task, events []api.Event) []*entry {
	t := &timeline{
		task: task, stories: map[string]*story{}, asking: map[string]*entry{}, replied: map[string]*entry{}, written: map[string]string{},
	}
	for _, event := range events {
		if event.Call != "" {
			t.storyOf(event).add(event)
		} else {
			t.add(event)
		}
	}
	if len(events) == 0 {
		return nil
	}
	last := events[len(events)-1]
	if last.Seq == task.LastEvent && !task.Status.Ended() {
		last.Time = time.Now()
	}
	return t.finish(t.top, last.Time)
}

func (t *timeline) append(event api.Event, e entry) *entry {
	e.Seq, e.Time = event.Seq, event.Time
	if parent := t.stories[event.Parent]; parent != nil {
		parent.Entries = append(parent.Entries, &e)
	} else {
		t.top = append(t.top, &e)
	}
	return &e
}

// storyOf also begins the story of a call that was proposed on an earlier page.
func (t *timeline) storyOf(event api.Event) *story {
	if t.stories[event.Call] == nil {
		t.stories[event.Call] = &story{ID: event.Call, Task: t.task.ID, Erased: t.task.Erased, Written: t.written[event.Call]}
		t.append(event, entry{Kind: "call", Call: t.stories[event.Call]})
	}
	return t.stories[event.Call]
}

func (t *timeline) add(event api.Event) {
	switch data := event.Data.(type) {
	case *api.Message:
		t.append(event, entry{Kind: "message", By: cmp.Or(t.task.User, data.By, "User"), Text: data.Text})
	case *api.ModelRequest:
		t.stopAsking(event)
		t.asking[event.Parent] = t.append(event, entry{Kind: "writing", By: t.task.Agent})
	case *api.ModelReply:
		reply := t.append(event, entry{Kind: "thought", By: t.task.Agent, Text: data.Text, Usage: data.Usage})
		if asked := t.asking[event.Parent]; asked != nil {
			reply.Took = event.Time.Sub(asked.Time)
		}
		t.stopAsking(event)
		t.replied[event.Parent] = reply
		for _, call := range data.Calls {
			t.written[call.ID] = call.Arguments
		}
	case *api.Answer:
		reply := t.replied[event.Parent]
		if reply == nil {
			reply = t.append(event, entry{By: t.task.Agent})
		}
		reply.Kind, reply.Text = "answer", api.Text(data.Output)
		delete(t.replied, event.Parent)
	case *api.TextWithdrawn:
		t.stopAsking(event)
	case *api.ModelError:
		t.stopAsking(event)
		t.append(event, entry{Kind: "fault", By: "The model gave no reply", Text: data.Error.Message})
	case *api.Correction:
		t.append(event, entry{Kind: "note", By: "The reply was not accepted", Text: data.Error.Message})
	case *api.TaskFailed:
		t.append(event, entry{Kind: "fault", By: "The task failed", Text: data.Error.Message})
	case *api.TaskCancelled:
		t.append(event, entry{Kind: "note", By: "Cancelled" + by(data.By)})
	case *api.TaskErased:
		t.append(event, entry{Kind: "note", By: "Erased" + by(data.By)})
	}
}

func by(name string) string {
	if name == "" {
		return ""
	}
	return " by " + name
}

func (t *timeline) stopAsking(event api.Event) {
	if asked := t.asking[event.Parent]; asked != nil {
		asked.Kind = ""
		delete(t.asking, event.Parent)
	}
}

// finish drops the model requests that are over, and draws each run of calls to one scale.
func (t *timeline) finish(entries []*entry, now time.Time) []*entry {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.Kind == "" || e.Kind == "writing" && t.task.Status.Ended() })
	var run []*story
	for _, e := range entries {
		if e.Call == nil {
			draw(run, now)
			run = nil
			continue
		}
		e.Call.Entries = t.finish(e.Call.Entries, now)
		run = append(run, e.Call)
	}
	draw(run, now)
	return entries
}
