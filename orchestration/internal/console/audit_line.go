package console

import (
	"cmp"
	"fmt"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
)

const auditDetailBytes = 300

// auditLine is an entry of the trail as a sentence. An erased event has little more than its tool, and must still read well.
type auditLine struct {
	api.AuditEntry
	Who, What, Detail string
	// Alarming marks a refusal or a failure.
	Alarming   bool
	Difference string
}

// HasTask is false for a change of what all tasks share.
func (l auditLine) HasTask() bool { return l.Task != api.DefinitionsChain }

func auditLineOf(entry api.AuditEntry) auditLine {
	l := auditLine{AuditEntry: entry, Who: "Callyard", What: "recorded " + entry.Event.Type}
	l.ofCall()
	l.ofRequest()
	l.ofTask()
	l.ofInstallation()
	l.Detail = strings.Join(strings.Fields(text.Clip(l.Detail, auditDetailBytes)), " ")
	return l
}

func (l *auditLine) say(who, what string, details ...string) {
	l.Who, l.What = cmp.Or(who, "Someone"), what
	for _, detail := range details {
		if detail != "" && l.Detail != "" {
			l.Detail += " · "
		}
		l.Detail += detail
	}
}

func (l *auditLine) ofCall() {
	switch data := l.Event.Data.(type) {
	case *api.CallProposed:
		who := cmp.Or(prefixed("The agent ", cmp.Or(data.Agent, l.Agent)), l.Submitter)
		if data.Purpose != "" {
			who = "Policy"
		}
		what := "asked to call " + data.Tool + prefixed(" in the step ", data.Step) + prefixed(" for ", data.Purpose)
		if data.Judgement != nil {
			what, l.Alarming = what+", and policy "+verdictOf(*data.Judgement, "it"), data.Judgement.Action == "deny"
		}
		l.say(who, what, string(data.Arguments))
	case *api.CallJudged:
		l.say("Policy", verdictOf(data.Judgement, data.Tool), data.Reason)
		l.Alarming = data.Action == "deny"
	case *api.CallEdited:
		l.say(data.By, "changed the arguments of "+data.Tool, string(data.Arguments))
	case *api.CallHeld:
		l.say(data.Tool, "was held for a "+string(data.Kind), data.Pause, data.Lock, data.Total)
	case *api.CallVerified:
		l.say("A look-up", "settled "+data.Tool+" as "+data.Outcome)
	case *api.CallAccepted:
		l.say(data.Tool, "accepted the call, to report its outcome later")
	case *api.CallReported:
		l.say(data.Tool, "reported that the call "+string(data.Outcome), prefixed("by ", data.Via), data.Said)
		if l.Alarming = data.Contradicts; l.Alarming {
			l.What += ", against its first outcome"
		}
	case *api.CallResult:
		l.ofResult(*data, "")
	case *api.CallSettled:
		l.ofResult(api.CallResult(*data), " in the end")
	}
}

func verdictOf(judged api.Judgement, call string) string {
	said := cmp.Or(map[string]string{"allow": "allowed", "require_approval": "required approval for", "deny": "denied"}[judged.Action], "judged") + " " + call
	if judged.Rule != "" {
		said += fmt.Sprintf(" (%s, version %d)", judged.Rule, judged.PolicyVersion)
	}
	return said
}

func (l *auditLine) ofResult(result api.CallResult, when string) {
	switch {
	case result.Error != nil && result.Error.Code == contracts.Rejected && result.Tool == toolnames.Handoff:
		l.say(result.Tool, "ended, and was not handed back", result.Error.Message)
	case result.Error != nil:
		l.say(result.Tool, "ended"+when+" with the error "+string(result.Error.Code), result.Error.Message)
		l.Alarming = true
	case result.Result != nil:
		l.say(result.Tool, "returned a result"+when, api.Text(result.Result))
	default:
		l.say(result.Tool, "ended"+when)
	}
}

var choiceVerbs = map[api.Choice]string{
	api.Approve: "approved", api.Reject: "rejected", api.GiveAnswer: "answered", api.Close: "closed",
	api.SettleSucceeded: "confirmed the effect of", api.SettleFailed: "ruled out an effect of", api.SettleRetry: "ordered another run of",
}

func (l *auditLine) ofRequest() {
	switch data := l.Event.Data.(type) {
	case *api.RequestOpened:
		l.say("Callyard", "opened a request"+prefixed(" about ", data.Tool)+": "+string(data.Kind), data.Summary, data.Reason, prefixed("for the role ", data.Role))
	case *api.RequestEscalated:
		l.say("Callyard", "escalated the request"+prefixed(" about ", data.Tool)+" to the role "+data.Role)
	case *api.RequestExpiring:
		l.say("Callyard", "sent a reminder of the request"+prefixed(" about ", data.Tool))
	case *api.DecisionMade:
		l.say(data.By, cmp.Or(choiceVerbs[data.Decision], "decided on")+" "+cmp.Or(data.Tool, "a request")+via(data.Via), data.Answer, data.Comment)
		l.Alarming = data.Decision == api.Reject
	case *api.RequestClosed:
		l.say("Callyard", "closed the request"+prefixed(" about ", data.Tool)+" as "+string(data.Status))
	}
}

func (l *auditLine) ofTask() {
	switch data := l.Event.Data.(type) {
	case *api.Message:
		details := []string{data.Text}
		for _, file := range data.Files {
			details = append(details, cmp.Or(file.Name, file.ID))
		}
		if l.Event.Parent == "" {
			l.say(data.By, "sent a message", details...)
		} else {
			l.say("Callyard", "passed a call’s input on to its model", details...)
		}
	case *api.TaskCancelled:
		l.say(data.By, "cancelled the task")
	case *api.TaskErased:
		l.say(data.By, "erased the task")
	case *api.UndoStarted:
		l.say(data.Submitter, "started an undo", prefixed("of ", data.Task), prefixed("as ", data.UndoTask))
	case *api.TriggerFired:
		l.say(cmp.Or(data.By, "Callyard"), "fired the trigger"+prefixed(" ", data.Trigger), prefixed("delivery ", data.Delivery))
	}
}

func (l *auditLine) ofInstallation() {
	paused := func(verb string, change api.PauseChange) {
		l.say(change.By, verb+" all "+text.Calls(change.Tools, change.Agents, ""), change.Reason)
	}
	switch data := l.Event.Data.(type) {
	case *api.DefinitionChanged:
		object := strings.Replace(data.Kind+" "+data.Name, "policy policies", "policy", 1)
		what := fmt.Sprintf("put version %d of the %s in force", data.Version, object)
		if data.Version == 0 {
			what = "removed the " + object
		}
		l.say(cmp.Or(data.By, "The orchestrator’s file"), what, data.Source)
		l.Difference = data.Difference
	case *api.PauseStarted:
		paused("paused", api.PauseChange(*data))
	case *api.PauseEnded:
		paused("resumed", api.PauseChange(*data))
	case *api.KeyChanged:
		l.say(data.By, strings.Replace(data.Change, "expiry", "set the expiry of", 1)+" a key of "+data.Name, data.Key, strings.Join(data.Roles, ", "))
	case *api.ConnectionChanged:
		l.say(cmp.Or(data.By, "Callyard"), "marked a connection to "+data.Connection+" as "+string(data.Status), data.ID, "via "+data.Via)
	}
}
