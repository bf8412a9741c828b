package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
)

// callView is all that happened to one call.
type callView struct {
	ID, Task, Tool, Step string
	Effect               contracts.Effect
	Arguments            json.RawMessage
	// Written is what the model wrote, for a call that was refused before it had valid arguments.
	Written string
	// Asked is the question, or the summary of the handoff.
	Asked string
	// Progress is the tool's latest word, until the call ends.
	Progress string
	State    string
	Erased   bool
	IsAgent  bool
	// toolAsksWhileRunning says that the end of a wait is followed by no new attempt.
	toolAsksWhileRunning bool
	// askedAgain says that a request has followed a vote, which may then have lapsed.
	askedAgain bool
	// Votes are shown without unfolding the call.
	Votes   []callVote
	History []historyLine
	Result  *api.CallResult
	Entries []*entry
	Took    time.Duration
	Bar     []segment

	phases    []phase
	previewed bool
	usage     api.Usage
	// outlivesResult says that the result in the transcript is not the call's end.
	outlivesResult bool
	began, ended   time.Time
	started        map[int]time.Time
}

type historyLine struct {
	Time       time.Time
	What, More string
}

func (c *callView) add(event api.Event) {
	if c.began.IsZero() {
		c.began, c.started = event.Time, map[int]time.Time{}
	}
	note := func(what, more string) { c.History = append(c.History, historyLine{event.Time, what, more}) }
	enter := func(kind string) { c.enter(kind, event.Time) }
	switch data := event.Data.(type) {
	case *api.CallProposed:
		c.Tool, c.Step, c.Effect, c.Arguments = data.Tool, cmp.Or(data.Step, data.Purpose), data.Effect, data.Arguments
		if enter("queued"); event.Seq == 0 {
			note("It began among the earlier events. Its bar starts here", "")
		}
		if data.Judgement != nil && data.Judgement.Rule != "" {
			note(describeJudgement(*data.Judgement))
		}
	case *api.CallJudged:
		note(describeJudgement(data.Judgement))
	case *api.CallHeld:
		note(describeHold(data), "")
	case *api.CallVerified:
		note("A look-up has settled it as "+data.Outcome, "")
	case *api.CallAccepted:
		enter("running")
		note("Accepted. Its outcome comes later", api.Text(data.Response))
	case *api.CallProgress:
		c.Progress = data.Text
	case *api.CallReported:
		note(describeReport(data), data.Said)
	case *api.CallPreviewed:
		c.previewed = true
		note("Not run, since this is a dry run", "")
	case *api.CallEdited:
		note("Arguments edited"+by(data.By), prefixed("They were ", string(c.Arguments)))
		c.Arguments, c.askedAgain = data.Arguments, len(c.Votes) > 0
	case *api.RequestOpened:
		c.Tool = cmp.Or(c.Tool, data.Tool)
		c.toolAsksWhileRunning = data.ToolQuestion != nil && c.phase() == "running"
		if takesAnswer(data.Kind) && data.ToolQuestion == nil {
			c.Asked = data.Summary
		}
		c.askedAgain = len(c.Votes) > 0
		enter("waiting")
		note(fmt.Sprintf("Request opened: %s", data.Kind), cmp.Or(data.Reason, data.Summary))
	case *api.RequestEscalated:
		note("Request escalated to the role "+data.Role, "")
	case *api.RequestExpiring:
		note("Reminder that the request will expire", "")
	case *api.DecisionMade:
		c.Votes = append(c.Votes, callVote{DecisionMade: data})
		note(verb(data.Decision)+by(data.By)+via(data.Via), cmp.Or(data.Answer, data.Comment))
	case *api.RequestClosed:
		if c.toolAsksWhileRunning {
			enter("running")
		}
		if data.Status == api.Expired || data.Status == api.Withdrawn {
			note(fmt.Sprintf("Request %s", data.Status), "")
		}
	case *api.CallQueued:
		c.Tool = data.Tool
		enter("queued")
	case *api.AttemptStarted:
		c.Tool, c.started[data.Attempt] = data.Tool, event.Time
		enter("running")
		note(fmt.Sprintf("Attempt %d started%s", data.Attempt, prefixed(" on ", data.Worker)), "")
	case *api.AttemptEnded:
		// A report can come after its attempt was given up, when the call has moved on.
		if (c.phase() == "running" || c.toolAsksWhileRunning) && c.started[data.Attempt+1].IsZero() {
			c.toolAsksWhileRunning = false
			enter("queued")
		}
		note(c.describeEnd(data, event.Time))
	case *api.CallResult:
		switch {
		case !c.outlivesResult, data.Tool == toolnames.SetReminder:
			c.end(data, event.Time)
		case data.Error != nil:
			note("Reported as unknown", data.Error.Message)
		default:
			note("The conversation went on without the outcome", "")
		}
	case *api.CallSettled:
		c.end((*api.CallResult)(data), event.Time)
	}
}

func (c *callView) enter(kind string, at time.Time) {
	c.phases = append(c.phases, phase{kind, at})
}

func (c *callView) phase() string {
	if len(c.phases) == 0 || !c.ended.IsZero() {
		return ""
	}
	return c.phases[len(c.phases)-1].kind
}

var endings = map[contracts.Outcome]string{
	contracts.Succeeded: "succeeded", contracts.Failed: "failed", contracts.NoEffect: "failed with no effect", contracts.Unknown: "ended with no known outcome",
	contracts.Accepted: "was accepted", contracts.Asked: "ended with a question",
}

func (c *callView) describeEnd(end *api.AttemptEnded, at time.Time) (what, more string) {
	what = fmt.Sprintf("Attempt %d %s", end.Attempt, endings[end.Outcome])
	if started, known := c.started[end.Attempt]; known {
		what += " after " + duration(at.Sub(started))
	}
	if end.Error == nil {
		return what, end.Detail
	}
	return what, end.Error.Message + prefixed("\n", end.Detail)
}

func (c *callView) end(result *api.CallResult, at time.Time) {
	// A reminder's bar ends when it is set, or it would dwarf the others.
	c.Tool, c.Result, c.ended, c.Progress = result.Tool, result, cmp.Or(c.ended, at), ""
	switch {
	case c.Erased: // whether it was an error went with the content
		c.State = "ended"
	case c.previewed:
		c.State = "previewed"
	case c.wasClosed():
		c.State = "closed"
	case result.Error != nil:
		c.State = string(result.Error.Code)
	default:
		c.State = "succeeded"
	}
}

// waitsForPerson is for a call that has not ended.
func (c *callView) waitsForPerson() bool {
	return c.ended.IsZero() && (c.State == "waiting" || c.State == "outcome_unknown")
}

// Failed reports whether the call ended with an error.
func (c *callView) Failed() bool { return c.Result != nil && c.Result.Error != nil && !c.wasClosed() }

// wasClosed is for a handoff, whose call ends with the error "rejected" although nobody has rejected anything.
func (c *callView) wasClosed() bool {
	return len(c.Votes) > 0 && c.Votes[len(c.Votes)-1].Decision == api.Close
}
