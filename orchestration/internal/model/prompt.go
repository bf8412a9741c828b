package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

type object = map[string]any

// Prompt is all that a request is made from.
type Prompt struct {
	Settings     api.ModelSettings
	Instructions string
	// Now tells the date.
	Now     string
	Entries []transcript.Entry
	Tools   []schema.Tool
	Choice  api.ToolChoice
	// Serial asks for one call at a time.
	Serial bool
	// Answer, if set, is the schema of the answer.
	Answer *schema.Schema
}

func (p Prompt) profile() profile { return profiles[p.Settings.Provider] }

// Body returns the exact bytes that are sent for the prompt.
func (p Prompt) Body() json.RawMessage {
	body := object{"model": p.Settings.Model, "stream": p.Settings.Stream}
	if p.Settings.Temperature != nil {
		body["temperature"] = p.Settings.Temperature
	}
	if len(p.Tools) > 0 && !p.profile().noParallelSwitch && (p.Serial || p.profile().serialByDefault) {
		body["parallel_tool_calls"] = !p.Serial
	}
	if p.Settings.API == Responses {
		p.writeResponses(body)
	} else {
		p.writeChat(body)
	}
	for key, value := range p.Settings.Extra {
		body[key] = value
	}
	return jsonx.Must(body)
}

// Reserved reports whether a key of the body is Callyard's to set.
func Reserved(key string) bool {
	return slices.Contains([]string{"model", "stream", "messages", "input", "instructions", "tools", "tool_choice", "n"}, key)
}

// bytesPerToken is low on purpose: it is about right for JSON and for Chinese, and generous for English.
const bytesPerToken = 3

// Tokens estimates how many tokens some bytes are.
func Tokens(bytes int) int64 { return int64(bytes / bytesPerToken) }

// Room returns how many bytes of transcript fit the context window beside the
// instructions, the tools and the reply. It is 0 if the window is not known.
func (p Prompt) Room() int {
	window := p.Settings.ContextWindow
	if window == 0 {
		return 0
	}
	reply := p.Settings.MaxTokens
	if reply == 0 {
		reply = window / 8
	}
	p.Entries = nil
	return max((window-reply)*bytesPerToken-len(p.Body()), 1)
}

// system adds, in words, what the provider will not enforce.
func (p Prompt) system() string {
	parts := []string{p.Instructions, p.Now}
	if p.Answer != nil {
		parts = append(parts, "Your final answer must be nothing but JSON that fits this JSON Schema: "+string(p.Answer.Source()))
	}
	if p.profile().forcing == forcesNone {
		parts = append(parts, Demand(p.Choice))
	}
	if p.profile().noParallelSwitch && p.Serial {
		parts = append(parts, "Call one tool at a time.")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// Demand says a choice in words. Auto needs none.
func Demand(choice api.ToolChoice) string {
	switch {
	case choice.Tool != "":
		return "Your next reply must be a call to " + choice.Tool + ", and to no other tool."
	case choice.Mode == api.ToolsRequired:
		return "Your next reply must be a call to a tool."
	case choice.Mode == api.ToolsNone:
		return "Your next reply must call no tool: answer in text."
	}
	return ""
}

// functions returns the tools' definitions, and as much of the choice as the provider takes.
func (p Prompt) functions() (functions []object, choice api.ToolChoice) {
	choice, tools := p.Choice, p.Tools
	switch forcing := p.profile().forcing; {
	case forcing == forcesNone && choice.Mode == api.ToolsRequired, choice.Mode == api.ToolsAuto, len(tools) == 0:
		choice = api.ToolChoice{}
	case forcing == forcesSome && choice.Tool != "":
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool schema.Tool) bool { return tool.Name != choice.Tool })
		choice.Tool = ""
	}
	for _, tool := range tools {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema.In(p.profile().dialect)}
		if p.IsStrict(tool) {
			function["strict"], function["parameters"] = true, tool.Schema.In(schema.Strict)
		}
		functions = append(functions, function)
	}
	return functions, choice
}

// IsStrict reports whether the tool is sent in strict mode.
func (p Prompt) IsStrict(tool schema.Tool) bool {
	return p.Settings.Strict && tool.Schema.In(schema.Strict) != nil
}

// answerFormat returns nil unless the provider can be held to the answer's schema.
func (p Prompt) answerFormat() object {
	if p.Answer == nil || !p.profile().takesAnswerSchema || !p.Answer.IsObject() {
		return nil
	}
	return object{"name": "answer", "strict": false, "schema": p.Answer.In(schema.Full)}
}

// opaque returns the fields that a provider attached, if this is that provider.
func (p Prompt) opaque(reply *api.ModelReply, stored json.RawMessage, standIns object) object {
	fields := object{}
	maps.Copy(fields, standIns)
	if len(stored) > 0 && reply.Origin == p.Settings.Origin {
		_ = jsonx.Unmarshal(stored, &fields) // it was written from an object
	}
	return fields
}

var (
	plainID    = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,40}$`)
	shortID    = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
	notInAName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// LegalName returns the name, or one like it, that every provider takes.
func LegalName(name string) string {
	name = notInAName.ReplaceAllString(name, "_")
	if name == "" || name[0] == '-' || unicode.IsDigit(rune(name[0])) {
		name = "_" + name
	}
	return text.Head(name, 63)
}

// replayer writes past calls in a form that the provider takes. One that it
// does not would fail every later request of the task.
type replayer struct {
	Prompt
	used map[string]bool
}

func (p Prompt) replayer() replayer { return replayer{p, map[string]bool{"": true}} }

func (r replayer) call(reply *api.ModelReply, call api.ModelCall) (id, name, arguments string) {
	id, name, arguments = call.ProviderID, call.Tool, call.Arguments
	if r.used[id] || reply.Origin != r.Settings.Origin && !plainID.MatchString(id) {
		id = call.ID
	}
	if r.profile().nineCharacterIDs && !shortID.MatchString(id) {
		digest := sha256.Sum256([]byte(call.ID))
		id = hex.EncodeToString(digest[:])[:9]
	}
	r.used[id] = true
	name = LegalName(name)
	if len(arguments) > contracts.MaxArgumentBytes || !strings.HasPrefix(arguments, "{") || !json.Valid([]byte(arguments)) {
		arguments = "{}"
	}
	return id, name, arguments
}
