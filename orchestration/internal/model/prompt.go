// Package model says what a model is asked and how its failures are understood, whatever the wire format. It does no I/O:
// each [Format] has a package below this one, and package endpoint sends prompts through them.
package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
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
	// FileBytes has the content of each of [Prompt.FilesToSend], by its id.
	FileBytes map[string][]byte
	Tools     []schema.Tool
	Choice    api.ToolChoice
	// Serial asks for one call at a time.
	Serial bool
	// Answer, if set, is the schema of the answer.
	Answer *schema.Schema
	// Bare says that the model is measured without help: nothing is added to the prompt, and nothing mended in the reply.
	Bare bool
	// Sorted writes schemas in alphabetical order where they would be in the usual one.
	Sorted bool
	// Without is set by the endpoint, when it asks again after a refusal.
	Without Omission
}

// Profile returns what is particular to the prompt's provider.
func (p Prompt) Profile() Profile { return profileOf(p.Settings) }

// bytesPerToken is low on purpose: it is about right for JSON and for Chinese, and generous for English.
const bytesPerToken = 3

// Tokens estimates how many tokens some bytes are.
func Tokens(bytes int) int64 { return int64(bytes / bytesPerToken) }

// Bytes estimates how many bytes some tokens are.
func Bytes(tokens int) int { return tokens * bytesPerToken }

// ReplyRoom is how many tokens of the window are left to the reply. It is 0 if neither is known.
func ReplyRoom(settings api.ModelSettings) int {
	return cmp.Or(settings.MaxTokens, settings.ContextWindow/8)
}

// System returns the instructions. The date is last, since it alone changes.
func (p Prompt) System() string {
	if p.Settings.Revision < 2 {
		return paragraphs(p.Instructions, p.Now, p.answerRule(), p.demand(), p.serialRule())
	}
	return paragraphs(p.Rules(), p.Now)
}

// Rules returns the instructions without the date, and adds in words what the provider will not enforce.
func (p Prompt) Rules() string { return paragraphs(p.Instructions, p.answerRule(), p.serialRule()) }

func (p Prompt) answerRule() string {
	if p.Answer == nil {
		return ""
	}
	return "Your final answer must be nothing but JSON that fits this JSON Schema: " + string(p.Answer.Source())
}

func (p Prompt) serialRule() string {
	if !p.Serial || !p.Profile().noParallelSwitch {
		return ""
	}
	return "Call one tool at a time."
}

func paragraphs(parts ...string) string {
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

// OfferedTool is a tool as the provider is told of it.
type OfferedTool struct {
	Name, Description string
	Parameters        json.RawMessage
	Strict            bool
}

// Offer returns the tools, each with a schema that the provider takes, and as much of the choice as it honours.
func (p Prompt) Offer() (offered []OfferedTool, choice api.ToolChoice) {
	choice, tools, profile := p.Choice, p.Tools, p.Profile()
	switch support := profile.choice; {
	case support == choiceInWords && choice.Mode == api.ToolsRequired, choice.Mode == api.ToolsAuto, len(tools) == 0:
		choice = api.ToolChoice{}
	case support == requiredOnly && choice.Tool != "":
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool schema.Tool) bool { return tool.Name != choice.Tool })
		choice.Tool = ""
	}
	for _, tool := range tools {
		shown := tool.Schema
		if profile.legalPropertyNames {
			shown = shown.Aliases().Schema()
		}
		shown = p.Shown(shown)
		dialect, strict := profile.dialect, p.Settings.Strict && IsOpenAIFormat(p.Settings.API) && shown.In(schema.Strict) != nil
		if strict {
			dialect = schema.Strict
		} else if dialect == schema.Ordered && (p.Sorted || p.Settings.Revision < 3) {
			dialect = schema.Plain
		}
		offered = append(offered, OfferedTool{tool.Name, tool.Description, shown.In(dialect), strict})
	}
	return offered, choice
}

// Shown returns a schema without the patterns that the provider refuses, and without Callyard's own format.
func (p Prompt) Shown(full *schema.Schema) *schema.Schema {
	if p.Settings.Revision >= 2 {
		full = full.WithFileIDsInWords()
	}
	if p.Profile().portablePatterns {
		return full.WithPortablePatterns()
	}
	return full
}

// ParallelCalls says whether to allow several calls in one reply. It is nil if the provider need not, or cannot, be told.
func (p Prompt) ParallelCalls() *bool {
	profile := p.Profile()
	if len(p.Tools) > 0 && !profile.noParallelSwitch && (p.Serial || profile.serialByDefault) {
		return new(!p.Serial)
	}
	return nil
}
