package openaiapi

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
)

// A client keeps nothing of a reply but its text, so the words in which a request is put are also how it is found again.

const withdrawn = "[The text above was withdrawn.]"

func isForUser(request api.Request) bool {
	return request.Kind == api.KindQuestion || request.Kind == api.KindConfirmation
}

// ask words a request to the user.
func ask(request api.Request) string {
	switch {
	case request.Kind == api.KindConfirmation:
		return "Please confirm: " + request.Summary + "\n\nReply yes to go ahead."
	case len(request.Choices) > 0:
		return request.Summary + "\n\n- " + strings.Join(request.Choices, "\n- ")
	}
	return request.Summary
}

// notice words a request to somebody else. Like the chat view of events, it says nothing of the call.
func notice(request api.Request, link string) string {
	return map[api.RequestKind]string{
		api.KindApproval: "Waiting for approval: ",
		api.KindHandoff:  "Waiting for a person to take over: ",
		api.KindOutcome:  "Waiting for a person to check an outcome: ",
	}[request.Kind] + link
}

// shows asks more of a closed request, which a reply may have mentioned on its way to the answer.
func shows(message string, request api.Request) bool {
	core, end := request.ID, request.ID
	if isForUser(request) {
		core, end = request.Summary, ask(request)
	}
	if request.Status == api.Open {
		return strings.Contains(squeeze(message), squeeze(core))
	}
	return strings.HasSuffix(squeeze(message), squeeze(end))
}

// squeeze undoes what clients do to white space.
func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// agrees is strict: "yes, but only half" must not run the call as it stands.
func agrees(message string) bool {
	word := strings.TrimRight(strings.ReplaceAll(strings.ToLower(squeeze(message)), ",", ""), ".! ")
	return slices.Contains([]string{"yes", "y", "yes please", "ok", "okay", "confirm", "approve", "go ahead"}, word)
}
