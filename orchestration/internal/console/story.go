package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// story is all that happened to one call.
type story struct {
	ID, Task, Tool, Step string
	Effect               contracts.Effect
	Arguments            json.RawMessage
	// Written is what the model wrote, for a call that was refused before it had valid arguments.
	Written string
	State   string
	Erased  bool
	// Votes are shown without unfolding the call.
	Votes   []*api.DecisionMade
	History []happening
	Result  *api.CallResult
	Entries []*entry
	Took    time.Duration
	Bar     []stretch

	phases       []phase
	previewed    bool
	began, ended time.Time
	started      map[int]time.Time
}

type happening struct {
	Time       time.Time
	What, More string
}

// phase lasts until the next begins. Its kind is waiting, queued or running.
type phase struct {
	kind  string
	since time.Time
}

// stretch is a phase on a bar, in percent of its width.
type stretch struct {
	Kind     string
	X, Width float64
	Took     time.Duration
}

func (s *story) add(event api.Event) {
	if s.began.IsZero() {
		s.began, s.started = event.Time, map[int]time.Time{}
	}
	tell := func(what, more string) { s.History = append(s.History, happening{event.Time, what, more}) }
	enter := func(kind string) { s.State, s.phases = kind, append(s.phases, phase{kind, event.Time}) }
	switch data := event.Data.(type) {
	case *api.CallProposed:
		s.Tool, s.Effect, s.Arguments = data.Tool, data.Effect, data.Arguments
		enter("running")
	case *api.CallPreviewed:
		s.previewed = true
		tell("Not run, since this is a dry run", "")
	case *api.CallEdited:
		tell("Arguments edited"+by(data.By), labelled("They were ", string(s.Arguments)))
		s.Arguments, s.Votes = data.Arguments, nil
	case *api.RequestOpened:
		s.Tool = cmp.Or(s.Tool, data.Tool)
		enter("waiting")
		tell(fmt.Sprintf("Request opened: %s", data.Kind), cmp.Or(data.Reason, data.Summary))
	case *api.DecisionMade:
		s.Votes = append(s.Votes, data)
		tell(verb(data.Decision)+by(data.By), data.Comment)
	case *api.RequestClosed:
		if data.Status == api.Expired || data.Status == api.Withdrawn {
			tell(fmt.Sprintf("Request %s", data.Status), "")
		}
	case *api.CallQueued:
		s.Tool = data.Tool
		enter("queued")
	case *api.AttemptStarted:
		s.Tool, s.started[data.Attempt] = data.Tool, event.Time
		enter("running")
		tell(fmt.Sprintf("Attempt %d started%s", data.Attempt, labelled(" on ", data.Worker)), "")
	case *api.AttemptEnded:
		if s.ended.IsZero() {
			enter("queued")
		}
		tell(s.describeEnd(data, event.Time))
	case *api.CallResult:
		s.end(data, event.Time)
	case *api.CallSettled:
		s.end((*api.CallResult)(data), event.Time)
	}
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

var verbs = map[api.Choice]string{
	api.Approve: "Approved", api.Reject: "Rejected",
	api.SettleSucceeded: "Settled as succeeded", api.SettleFailed: "Settled as failed", api.SettleRetry: "Retry ordered",
}

func verb(choice api.Choice) string { return cmp.Or(verbs[choice], "Answered") }

var endings = map[contracts.Outcome]string{
	contracts.Succeeded: "succeeded", contracts.Failed: "failed", contracts.NoEffect: "failed with no effect", contracts.Unknown: "ended with no known outcome",
}

func (s *story) describeEnd(end *api.AttemptEnded, at time.Time) (what, more string) {
	what = fmt.Sprintf("Attempt %d %s", end.Attempt, endings[end.Outcome])
	if started, known := s.started[end.Attempt]; known {
		what += " after " + span(at.Sub(started))
	}
	if end.Error == nil {
		return what, end.Detail
	}
	return what, end.Error.Message + labelled("\n", end.Detail)
}

func (s *story) end(result *api.CallResult, at time.Time) {
	s.Tool, s.Result, s.ended = result.Tool, result, at
	switch {
	case s.Erased: // whether it was an error went with the content
		s.State = "ended"
	case s.previewed:
		s.State = "previewed"
	case result.Error != nil:
		s.State = string(result.Error.Code)
	default:
		s.State = "succeeded"
	}
}

// Failed reports whether the call ended with an error.
func (s *story) Failed() bool { return s.Result != nil && s.Result.Error != nil }

// draw lays the calls' phases out on one axis, so that what ran side by side looks so.
func draw(stories []*story, now time.Time) {
	if len(stories) == 0 {
		return
	}
	from, length := stories[0].began, time.Duration(1)
	for _, s := range stories {
		s.ended = cmp.Or(s.ended, now)
		s.Took, length = s.ended.Sub(s.began), max(length, s.ended.Sub(from))
	}
	const thinnest = 1.5
	share := func(d time.Duration) float64 { return (100 - thinnest) * float64(d) / float64(length) }
	for _, s := range stories {
		for i, p := range s.phases {
			until := s.ended
			if i+1 < len(s.phases) {
				until = s.phases[i+1].since
			}
			if took := until.Sub(p.since); took > 0 {
				s.Bar = append(s.Bar, stretch{p.kind, share(p.since.Sub(from)), max(share(took), thinnest), took})
			}
		}
	}
}
