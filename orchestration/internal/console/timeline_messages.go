package console

import (
	"cmp"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
)

// addMessage takes the events that are read as a part of the conversation: what somebody has said, and notes on the task.
func (t *timeline) addMessage(event api.Event) {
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
