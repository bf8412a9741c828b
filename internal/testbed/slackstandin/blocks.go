package slackstandin

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// Block is a block or an element of Block Kit.
type Block struct {
	Type     string
	Text     Text
	Fields   []Text
	Elements []Block
	ActionID string `json:"action_id"`
	Value    string
}

// Text is a text object. In a context's element, it is only the text.
type Text struct{ Type, Text string }

// UnmarshalJSON takes both.
func (t *Text) UnmarshalJSON(written []byte) error {
	type object Text
	if json.Unmarshal(written, &t.Text) == nil {
		return nil
	}
	return json.Unmarshal(written, (*object)(t))
}

func (t Text) fits(limit int, types ...string) bool {
	return t.Text != "" && utf8.RuneCountInString(t.Text) <= limit && slices.Contains(types, t.Type)
}

// check returns the error with which Slack refuses a message, if it does.
func (m *Message) check() string {
	switch {
	case m.Raw == "" && m.Text == "":
		return "no_text"
	case utf8.RuneCountInString(m.Text) > 4000:
		return "msg_too_long"
	case m.Raw == "":
		return ""
	case json.Unmarshal([]byte(m.Raw), &m.Blocks) != nil:
		return "invalid_blocks_format"
	case len(m.Blocks) > 50 || slices.ContainsFunc(m.Blocks, isInvalid):
		return "invalid_blocks"
	case utf8.RuneCountInString(m.written()) > 12000: // the documentation has the error, and users report this number
		return "msg_blocks_too_long"
	}
	return ""
}

func isInvalid(b Block) bool {
	switch b.Type {
	case "header":
		return !b.Text.fits(150, "plain_text")
	case "section":
		badField := slices.ContainsFunc(b.Fields, func(field Text) bool { return !field.fits(2000, "plain_text", "mrkdwn") })
		return badField || len(b.Fields) > 10 || (len(b.Fields) == 0 || b.Text != Text{}) && !b.Text.fits(3000, "plain_text", "mrkdwn")
	case "context":
		return len(b.Elements) == 0 || len(b.Elements) > 10 ||
			slices.ContainsFunc(b.Elements, func(e Block) bool { return !(Text{e.Type, e.Text.Text}).fits(3000, "plain_text", "mrkdwn") })
	case "actions":
		seen := map[string]bool{}
		return len(b.Elements) == 0 || len(b.Elements) > 25 || slices.ContainsFunc(b.Elements, func(e Block) bool {
			repeated := seen[e.ActionID]
			seen[e.ActionID] = true
			return repeated || e.Type != "button" || !e.Text.fits(75, "plain_text") || len(e.ActionID) > 255 || len(e.Value) > 2000
		})
	}
	return true
}

// Texts returns every text of the blocks, as it was sent. A button's is in brackets.
func (m Message) Texts() (texts []Text) {
	for _, b := range m.Blocks {
		if b.Text.Text != "" {
			texts = append(texts, b.Text)
		}
		texts = append(texts, b.Fields...)
		for _, e := range b.Elements {
			if e.Type == "button" {
				texts = append(texts, Text{e.Text.Type, "[" + e.Text.Text + "]"})
			} else {
				texts = append(texts, Text{e.Type, e.Text.Text})
			}
		}
	}
	return texts
}

func (m Message) written() (all string) {
	for _, text := range m.Texts() {
		all += text.Text + "\n"
	}
	return all
}

// String is what a person reads. Slack decodes only these three entities.
func (m Message) String() string {
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(m.written())
}
