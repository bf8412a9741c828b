package mcptool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/engine"
)

// block is any kind of content, or the resource inside one.
type block struct {
	Type, Text, MimeType   string
	Data, Blob             string
	URI, Name, Description string
	Resource               *block
}

// result turns a server's answer into what the model reads.
func (s *server) result(raw json.RawMessage) (json.RawMessage, error) {
	var result struct {
		Content           []block
		StructuredContent json.RawMessage
		IsError           bool
		ResultType        string
	}
	if err := json.Unmarshal(raw, &result); err != nil {
		return nil, &engine.Verdict{Outcome: contracts.Unknown, Message: "The MCP server's result is malformed: " + s.explain(err)}
	}
	if result.ResultType != "" && result.ResultType != "complete" {
		return nil, &engine.Verdict{Outcome: contracts.Unknown, Message: "The MCP server wants more input to finish the call, which Callyard cannot give."}
	}
	structured := string(result.StructuredContent)
	if structured == "null" {
		structured = ""
	}
	var texts, others []string
	for _, b := range result.Content {
		if b.Type == "text" {
			texts = append(texts, b.Text)
			continue
		}
		note, encoded := b.describe()
		others = append(others, note)
		if encoded != "" && strings.Contains(structured, encoded) {
			structured = ""
		}
	}
	text := strings.Join(texts, "\n")
	if result.IsError {
		message := cmp.Or(text, structured, strings.Join(others, "\n"), "The tool failed, and did not say why.")
		return nil, &engine.Verdict{Outcome: contracts.Failed, Message: s.secrets.Hide(message)}
	}
	// Beside structured content, the text is a copy for older clients.
	if text = cmp.Or(structured, text); text != "" {
		others = append([]string{text}, others...)
	}
	return s.secrets.Value(strings.Join(others, "\n")), nil
}

// describe leaves out binary data, which would cost tokens and tell a model nothing.
func (b block) describe() (note, encoded string) {
	kind := b.Type
	if b.Resource != nil {
		b = *b.Resource
	}
	facts := []string{kind, b.URI, b.Name, b.Description, b.MimeType}
	if encoded = cmp.Or(b.Data, b.Blob); encoded != "" {
		facts = append(facts, fmt.Sprintf("(%d bytes, not shown)", len(strings.TrimRight(encoded, "="))*3/4))
	}
	note = "[" + strings.Join(strings.Fields(strings.Join(facts, " ")), " ") + "]"
	if b.Text != "" {
		note += "\n" + b.Text
	}
	return note, encoded
}
