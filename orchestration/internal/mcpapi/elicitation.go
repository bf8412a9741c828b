package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// consentForm has a field because some clients accept every form by themselves, with nothing filled in.
var consentForm = json.RawMessage(`{"type":"object","properties":{"confirm":{"type":"boolean","title":"Go ahead"}},"required":["confirm"]}`)

// elicitationOf returns how a request is put to the client's user, or nil if it is for someone else.
func elicitationOf(r api.Request) *mcp.ElicitParams {
	summary, asked := text.Block(r.Summary), r.ToolQuestion
	if asked != nil {
		summary = fmt.Sprintf("The tool %s asks: %s", text.Line(r.Tool), summary)
	}
	switch {
	case r.Kind == api.KindConfirmation:
		return form(strings.TrimSpace("Please confirm: "+summary+"\n\n"+text.Block(r.Reason)), consentForm)
	case r.Kind != api.KindQuestion:
		return nil
	case asked == nil:
		return form(summary, answerForm(r.Choices))
	case asked.URL != "":
		return &mcp.ElicitParams{Mode: "url", Message: summary, URL: asked.URL}
	case wantsConsent(r):
		return form(summary, consentForm)
	}
	return form(summary, asked.Form)
}

func form(message string, schema json.RawMessage) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: schema}
}

// answerForm has no enum, since the choices are only suggestions.
func answerForm(choices []string) json.RawMessage {
	answer := map[string]any{"type": "string", "title": "Answer", "minLength": 1}
	if len(choices) > 0 {
		answer["description"] = text.Line("For example: " + strings.Join(choices, ", "))
	}
	return jsonx.Must(map[string]any{"type": "object", "properties": map[string]any{"answer": answer}, "required": []string{"answer"}})
}

// wantsConsent reports whether all that is asked is yes or no.
func wantsConsent(r api.Request) bool {
	if r.ToolQuestion == nil || r.ToolQuestion.URL != "" {
		return r.Kind == api.KindConfirmation
	}
	var fields struct{ Properties map[string]any }
	_ = json.Unmarshal(r.ToolQuestion.Form, &fields) // it has been checked, or is absent
	return len(fields.Properties) == 0
}

// elicitations has those of the open requests that this client can put to its user, by their ids.
func (h *httpRequest) elicitations(open []api.Request) mcp.InputRequestMap {
	possible := mcp.InputRequestMap{}
	for _, r := range open {
		if params := elicitationOf(r); params != nil && (params.Mode == "form" && h.client.forms || params.Mode == "url" && h.client.links) {
			possible[r.ID] = params
		}
	}
	return possible
}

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

// These begin the marks that say what has become of an elicitation.
const shown, dismissed = "shown ", "dismissed "

// take makes a reply the caller's vote, and reports whether the request is left open instead.
// It ignores a reply to one that has closed or is for someone else, whatever the caller's roles.
func (h *httpRequest) take(ctx context.Context, r api.Request, in reply) (leftOpen bool, _ error) {
	if elicitationOf(r) == nil {
		return false, nil
	}
	decision, decides := in.decision(r)
	if !decides {
		return true, nil
	}
	_, err := h.Tasks.Decide(ctx, h.Caller.Principal, r.ID, decision)
	if refusal, ok := errors.AsType[*contracts.Error](err); ok && refusal.Code == contracts.RequestClosed {
		return false, nil
	} else if ok {
		return true, contracts.Errorf(refusal.Code, "The call still waits, since the user's answer was not taken: %s", refusal.Message)
	}
	return false, err
}

func (h *httpRequest) openRequests(ctx context.Context, task string) ([]api.Request, error) {
	requests, err := h.Query.RequestsOf(ctx, task)
	return slices.DeleteFunc(requests, func(r api.Request) bool { return r.Status != api.Open }), err
}
