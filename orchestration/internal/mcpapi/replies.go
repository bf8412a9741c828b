package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// These begin the marks that say what has become of an elicitation.
const shownMark, leftOpenMark = "shown ", "left open "

// reply is a client's answer to an elicitation. The SDK's type would round large integers.
type reply struct {
	Action  string          `json:"action"`
	Content json.RawMessage `json:"content"`
}

// decision returns the vote that a reply stands for, if it stands for any.
func (in reply) decision(r api.Request) (_ api.Decision, decides bool) {
	var filled struct {
		Confirm *bool  `json:"confirm"`
		Answer  string `json:"answer"`
	}
	readable := json.Unmarshal(in.Content, &filled) == nil
	accepts, reject := in.Action == "accept", api.Decision{Decision: api.Reject}
	switch {
	case r.Kind == api.KindQuestion && r.ToolQuestion == nil: // it cannot be declined
		return api.Decision{Answer: filled.Answer}, accepts && strings.TrimSpace(filled.Answer) != ""
	case !accepts:
		return reject, in.Action == "decline"
	case wantsConsent(r) && (!readable || filled.Confirm == nil):
		return api.Decision{}, false
	case wantsConsent(r) && !*filled.Confirm:
		return reject, true
	case r.Kind == api.KindConfirmation:
		return api.Decision{Decision: api.Approve}, true
	case wantsConsent(r) || r.ToolQuestion.URL != "" || in.Content == nil || string(in.Content) == "null":
		return api.Decision{Answer: "{}"}, true
	}
	return api.Decision{Answer: string(in.Content)}, true
}

// effect is what a reply has done to its request.
type effect int

const (
	// settled covers a reply that was not needed.
	settled effect = iota
	// dismissed means that the user has decided nothing.
	dismissed
	// connecting means that the user has gone to connect an account, which will close the request.
	connecting
)

// take makes a reply the caller's vote. It ignores one to a request that has closed or is for someone else, whatever the caller's roles.
func (h *httpRequest) take(ctx context.Context, r api.Request, in reply) (effect, error) {
	if elicitationOf(r) == nil {
		return settled, nil
	}
	if r.Kind == api.KindConnection && in.Action == "accept" {
		return connecting, nil
	}
	decision, decides := in.decision(r)
	if !decides {
		return dismissed, nil
	}
	_, err := h.Tasks.Decide(ctx, h.Caller.Principal, r.ID, decision)
	switch refusal, refused := errors.AsType[*contracts.Error](err); {
	case !refused:
		return settled, err
	case refusal.Code == contracts.RequestClosed:
		return settled, nil
	default:
		return dismissed, contracts.Errorf(refusal.Code, "The call still waits, since the user's answer was not taken: %s", refusal.Message)
	}
}
