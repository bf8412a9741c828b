package rejoin

import (
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// A chat's client keeps nothing of a reply but its text, so the words in which a request is put are also how it is found again.

// waitingFor says nothing of the call, like the chat view of events.
var waitingFor = map[api.RequestKind]string{
	api.KindApproval: "Waiting for approval: ",
	api.KindHandoff:  "Waiting for a person to take over: ",
	api.KindOutcome:  "Waiting for a person to check an outcome: ",
}

// Wording returns what a chat says of a request, and whether the user is the one to respond.
func (p Place) Wording(request api.Request, links link.Base) (said string, forUser bool) {
	switch {
	case !state.IsForUser(request.Kind):
		return waitingFor[request.Kind] + links.Request(request.ID), false
	case p.Anonymous:
		return putToUser(request) + "\n\n(Reference: " + request.ID + ")", true
	}
	return putToUser(request), true
}

func putToUser(request api.Request) string {
	switch {
	case request.Kind == api.KindConfirmation:
		return "Please confirm: " + request.Summary + "\n\nReply yes to go ahead."
	case request.ToolQuestion != nil:
		return putToolQuestion(request)
	case request.Link != "":
		return request.Summary + "\n\n" + request.Link + "\n\nThen write again to go on, or reply no."
	case len(request.Choices) > 0:
		return request.Summary + "\n\n- " + strings.Join(request.Choices, "\n- ")
	}
	return request.Summary
}

// shownText is the assistant's last message, less what clients do to white space.
type shownText string

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func (t shownText) has(part string) bool { return strings.Contains(string(t), squeeze(part)) }

// hasAnswer reports whether the message has all that the reply to a place has said of an answer.
func (t shownText) hasAnswer(event api.Event, join record.Join) bool {
	answer, ok := event.Data.(*api.Answer)
	if !ok {
		return false
	}
	said := squeeze(Stop(join.Stop).Cut(api.Text(answer.Output)))
	return said != "" && t.has(said)
}

// hasTraceOf reports whether the message has what a stream says of the event, or broke off within that.
func (t shownText) hasTraceOf(event api.Event, join record.Join) bool {
	var said string
	switch data := event.Data.(type) {
	case *api.ModelReply:
		said = squeeze(Stop(join.Stop).Cut(data.Text))
	case *api.RequestOpened:
		said = data.Request
	}
	return said != "" && (t.has(said) || strings.HasPrefix(said, string(t)))
}

// puts reports whether the message put the request before the user, in the reply to the given place.
func (t shownText) puts(request api.Request, join record.Join) bool {
	if join.Anonymous && state.IsForUser(request.Kind) {
		return t.has(request.ID)
	}
	words := request.ID
	if state.IsForUser(request.Kind) {
		words = putToUser(request)
	}
	switch {
	case request.Status != api.Open: // a reply may have mentioned it on its way to the answer
		return strings.HasSuffix(string(t), squeeze(words))
	case request.Kind == api.KindQuestion: // a client may lay the choices out anew
		return t.has(request.Summary)
	}
	return t.has(words)
}
