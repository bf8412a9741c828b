package model

import (
	"regexp"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
)

// The wire formats.
const (
	Chat      = "chat"
	Responses = "responses"
	Messages  = "messages"
	Gemini    = "gemini"
)

// Revision is that of the rules by which a request is written today. A past request is rebuilt by the rules that
// it was sent by, so a change to them that alters a body takes a new revision.
const Revision = 3

// choiceSupport is how much of tool_choice a provider honours, if not all. Callyard enforces all of it anyway.
type choiceSupport int

const (
	// requiredOnly takes "required" but no name, so a named tool is offered alone.
	requiredOnly choiceSupport = iota + 1
	// choiceInWords cannot be made to call a tool, so it is asked to.
	choiceInWords
)

// Profile is all in which a provider differs from the plain protocol, which is the zero value.
type Profile struct {
	// KeyInOwnHeader sends the key as api-key, not as a bearer token.
	KeyInOwnHeader bool
	// UsesMaxCompletionTokens says that the provider has renamed max_tokens.
	UsesMaxCompletionTokens bool
	MaxTools                int
	dialect                 schema.Dialect
	choice                  choiceSupport
	// portablePatterns and legalPropertyNames are rules for schemas of any dialect.
	portablePatterns, legalPropertyNames bool
	// TakesAnswerSchema says that response_format works beside tools.
	TakesAnswerSchema bool
	// decodesBySchema holds a reply to the schema in response_format, if there are no tools.
	decodesBySchema  bool
	NoStreamOptions  bool
	noParallelSwitch bool
	// serialByDefault must be asked for parallel calls.
	serialByDefault bool

	// nineCharacterIDs and NoUserAfterTool are rules for the transcript.
	nineCharacterIDs bool
	NoUserAfterTool  bool
	// textOnlyResults takes no file in a result, so such files follow in a message.
	textOnlyResults bool
	// keepsDemands is for Claude, whose thinking is valid only after all that came before it, a choice in words included.
	keepsDemands bool
	// ReplyNeeds and FirstCallNeeds stand in for opaque fields that a reply from elsewhere lacks.
	ReplyNeeds, FirstCallNeeds object
}

// StandInSignature is what Gemini takes in place of its own thought signature, on a call that another model made.
const StandInSignature = "skip_thought_signature_validator"

var profiles = map[string]Profile{
	"openai": {UsesMaxCompletionTokens: true, MaxTools: 128, TakesAnswerSchema: true},
	"azure":  {KeyInOwnHeader: true, UsesMaxCompletionTokens: true, MaxTools: 128, TakesAnswerSchema: true},
	"gemini": {
		dialect: schema.Plain, noParallelSwitch: true,
		FirstCallNeeds: object{"extra_content": object{"google": object{"thought_signature": StandInSignature}}},
	},
	"xai":      {dialect: schema.Plain},
	"mistral":  {MaxTools: 128, NoStreamOptions: true, nineCharacterIDs: true, NoUserAfterTool: true},
	"deepseek": {MaxTools: 128, choice: choiceInWords, noParallelSwitch: true, ReplyNeeds: object{"reasoning_content": ""}},
	"groq":     {UsesMaxCompletionTokens: true, MaxTools: 128},
	"ollama":   {dialect: schema.Ordered, choice: choiceInWords, noParallelSwitch: true, textOnlyResults: true, decodesBySchema: true},
	"vllm":     {textOnlyResults: true, decodesBySchema: true},
	"llamacpp": {dialect: schema.Ordered, choice: requiredOnly, serialByDefault: true, textOnlyResults: true, decodesBySchema: true},
}

// A gateway passes its model's refusals on, so these makers are also known by the names of their models.
var (
	namedAsClaude = regexp.MustCompile(`(?i)claude|^anthropic[/.]`)
	namedAsOpenAI = regexp.MustCompile(`(?i)^openai/|(^|/)(gpt-\d|o\d|codex)`)

	claudeBefore5 = regexp.MustCompile(`claude-([a-z]+-)?[34]\b`)
	geminiBefore3 = regexp.MustCompile(`gemini-[12]\b`)
)

func profileOf(settings api.ModelSettings) Profile {
	profile := profiles[settings.Provider]
	if settings.Revision < 1 {
		return profile
	}
	// Older models refuse a forced choice only while they think, and the newest always.
	if isClaude(settings) {
		profile.choice, profile.legalPropertyNames, profile.keepsDemands = choiceInWords, true, true
	}
	profile.portablePatterns = IsOpenAI(settings.Provider) || settings.Strict || namedAsOpenAI.MatchString(settings.Model)
	switch settings.API {
	case Responses:
	case Messages:
		if claudeBefore5.MatchString(settings.Model) && settings.Extra["thinking"] == nil {
			profile.choice = 0
		}
	case Gemini:
		profile.dialect, profile.noParallelSwitch, profile.textOnlyResults = schema.Plain, true, IsEarlyGemini(settings.Model)
	default:
		profile.textOnlyResults = true
	}
	return profile
}

func isClaude(settings api.ModelSettings) bool {
	return settings.Provider == "anthropic" || settings.Provider == "bedrock" || namedAsClaude.MatchString(settings.Model)
}

// IsEarlyGemini reports whether a model is older than Gemini 3.
func IsEarlyGemini(name string) bool { return geminiBefore3.MatchString(name) }

// IsOpenAI reports whether a provider serves OpenAI's own API, and not one like it.
func IsOpenAI(provider string) bool { return provider == "openai" || provider == "azure" }
