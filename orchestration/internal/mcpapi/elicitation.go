package mcpapi

import (
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// consentForm has a field because some clients accept every form by themselves, with nothing filled in.
var consentForm = json.RawMessage(`{"type":"object","properties":{"confirm":{"type":"boolean","title":"Go ahead"}},"required":["confirm"]}`)

// elicitationOf returns how a request is put to the client's user, or nil if it is for someone else.
func elicitationOf(r api.Request) *mcp.ElicitParams {
	summary, asked := text.Block(r.Summary), r.ToolQuestion
	switch {
	case r.Kind == api.KindConfirmation:
		return form(strings.TrimSpace("Please confirm: "+summary+"\n\n"+text.Block(r.Reason)), consentForm)
	case r.Kind == api.KindConnection && r.Link != "":
		return &mcp.ElicitParams{Mode: "url", Message: summary, URL: r.Link}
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
