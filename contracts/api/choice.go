package api

import (
	"cmp"
	"encoding/json"
	"errors"
)

// ToolChoice says whether the model may call tools in one round. In JSON it has OpenAI's spelling.
type ToolChoice struct {
	Mode ToolMode
	// Tool, with ToolsRequired, names the one tool that must be called.
	Tool string
}

// ToolMode is auto, required or none.
type ToolMode string

// The modes. The empty one is ToolsAuto.
const (
	ToolsAuto     ToolMode = "auto"
	ToolsRequired ToolMode = "required"
	ToolsNone     ToolMode = "none"
)

// ToolChoices has one choice for each round. After the last, the mode is auto.
// In JSON, a single choice needs no list.
type ToolChoices []ToolChoice

type namedTool struct {
	Type     string `json:"type"`
	Function struct {
		Name string `json:"name"`
	} `json:"function"`
	// Name is the spelling of the Responses API.
	Name string `json:"name,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (c ToolChoice) MarshalJSON() ([]byte, error) {
	if c.Tool == "" {
		return json.Marshal(cmp.Or(c.Mode, ToolsAuto))
	}
	named := namedTool{Type: "function"}
	named.Function.Name = c.Tool
	return json.Marshal(named)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *ToolChoice) UnmarshalJSON(text []byte) error {
	var named namedTool
	switch mode := ToolMode(Text(text)); {
	case mode == ToolsAuto || mode == ToolsRequired || mode == ToolsNone:
		*c = ToolChoice{Mode: mode}
	case json.Unmarshal(text, &named) == nil && named.Type == "function" && (named.Name == "") != (named.Function.Name == ""):
		*c = ToolChoice{Mode: ToolsRequired, Tool: named.Name + named.Function.Name}
	default:
		return errors.New(`tool_choice is "auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list of those`)
	}
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *ToolChoices) UnmarshalJSON(text []byte) error {
	if text[0] == '[' || string(text) == "null" {
		return json.Unmarshal(text, (*[]ToolChoice)(c))
	}
	*c = make(ToolChoices, 1)
	return json.Unmarshal(text, &(*c)[0])
}
