package console

import (
	"cmp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// notice is a few words, and the class that gives them their colour.
type notice struct{ Tone, Words string }

var settlements = map[api.Choice]notice{
	api.SettleSucceeded: {"good", "It happened"}, api.SettleFailed: {"bad", "It did not happen"}, api.SettleRetry: {"warn", "Ordered to run again"},
}

// Standing says where the request stands. It holds none of the request's content.
func (c card) Standing() notice {
	switch {
	case c.Status == api.Open:
		return notice{"warn", "Recorded, and waiting for others"}
	case c.Status == api.Settled && len(c.Votes) > 0:
		return settlements[c.Votes[len(c.Votes)-1].Decision]
	case c.Status == api.Approved && len(c.Votes) > 0 && c.Votes[len(c.Votes)-1].Lapsed:
		return notice{"warn", "Approval lapsed"}
	case c.Successor != nil && c.Successor.Status == api.Approved:
		return notice{"good", "Approved as edited"}
	case c.Successor != nil && c.Successor.Status == api.Open:
		return notice{"warn", "Edited, and waiting for others"}
	}
	return cmp.Or(map[api.RequestStatus]notice{
		api.Approved: {"good", "Approved"}, api.Rejected: {"bad", "Rejected"}, api.Answered: {"good", "Answered"}, api.Connected: {"good", "Connected"},
		api.Closed: {"", "Closed"}, api.Edited: {"", "Edited"}, api.Expired: {"", "Expired"}, api.Withdrawn: {"", "Withdrawn"},
	}[c.Status], notice{"", string(c.Status)})
}

var callOutcomes = map[string]notice{
	"waiting": {"warn", "The call waits for another decision."}, "under_way": {"", "The call is under way."},
	"succeeded": {"good", "The call succeeded."}, "failed": {"bad", "The call failed."}, "not_run": {"", "The call did not run."},
	"unknown": {"warn", "Nobody knows whether the call took effect."},
}

// Fate says what has come of the call, if the request is closed.
func (c card) Fate() notice {
	if c.Outcome == nil {
		return notice{}
	} else if c.Outcome.State == "unknown" && c.Kind == api.KindOutcome {
		return notice{"warn", "It was run again, and its outcome is unknown again."}
	}
	return callOutcomes[c.Outcome.State]
}

// Failure is the call's error, unless that only tells the model what the card says anyway.
func (c card) Failure() string {
	if c.Outcome == nil || c.Outcome.Error == nil || c.Outcome.Error.Code == contracts.Rejected || c.Outcome.Error.Code == contracts.Expired {
		return ""
	}
	return cmp.Or(c.Outcome.Error.Message, string(c.Outcome.Error.Code))
}

// LatestMessage is the one that a card shows unfolded.
func (c card) LatestMessage() api.UserMessage { return c.Messages[len(c.Messages)-1] }

// EarlierMessages are the others.
func (c card) EarlierMessages() []api.UserMessage { return c.Messages[:len(c.Messages)-1] }
