package model

import (
	"maps"
	"regexp"
	"slices"

	"callyard.dev/callyard/internal/schema"
)

// The two APIs.
const (
	Chat      = "chat"
	Responses = "responses"
)

// forcing is how much of tool_choice a provider honours, if not all. Callyard enforces all of it anyway.
type forcing int

const (
	// forcesSome takes "required" but no name, so a named tool is offered alone.
	forcesSome forcing = iota + 1
	// forcesNone is told in words.
	forcesNone
)

// profile is all in which a provider differs from the plain protocol, which is the zero value.
type profile struct {
	baseURL string
	// path completes a base URL that has none.
	path     string
	needsKey bool
	azure    bool
	// needsResponses matches the models that take tools through the Responses API only.
	needsResponses *regexp.Regexp

	maxTokensKey string
	maxTools     int
	dialect      schema.Dialect
	forcing      forcing
	// takesAnswerSchema says that response_format works beside tools.
	takesAnswerSchema bool
	noStreamOptions   bool
	noParallelSwitch  bool
	// serialByDefault must be asked for parallel calls.
	serialByDefault bool

	// nineCharacterIDs and noUserAfterTool are rules for the transcript.
	nineCharacterIDs bool
	noUserAfterTool  bool
	// replyNeeds and firstCallNeeds stand in for opaque fields that a reply from elsewhere lacks.
	replyNeeds, firstCallNeeds object
}

var newestOpenAI = regexp.MustCompile(`^gpt-[6-9]|codex|-pro\b`)

var profiles = map[string]profile{
	"compatible": {},
	"openai": {
		baseURL: "https://api.openai.com/v1", needsKey: true, needsResponses: newestOpenAI,
		maxTokensKey: "max_completion_tokens", maxTools: 128, takesAnswerSchema: true,
	},
	"azure": {
		path: "/openai/v1", azure: true, needsResponses: newestOpenAI,
		maxTokensKey: "max_completion_tokens", maxTools: 128, takesAnswerSchema: true,
	},
	"anthropic": {baseURL: "https://api.anthropic.com/v1", needsKey: true},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", needsKey: true, dialect: schema.Plain, noParallelSwitch: true,
		firstCallNeeds: object{"extra_content": object{"google": object{"thought_signature": "skip_thought_signature_validator"}}},
	},
	"xai": {baseURL: "https://api.x.ai/v1", needsKey: true, dialect: schema.Plain},
	"mistral": {
		baseURL: "https://api.mistral.ai/v1", needsKey: true, maxTools: 128,
		noStreamOptions: true, nineCharacterIDs: true, noUserAfterTool: true,
	},
	"deepseek": {
		baseURL: "https://api.deepseek.com", needsKey: true, maxTools: 128,
		forcing: forcesNone, noParallelSwitch: true, replyNeeds: object{"reasoning_content": ""},
	},
	"groq":       {baseURL: "https://api.groq.com/openai/v1", needsKey: true, maxTokensKey: "max_completion_tokens", maxTools: 128},
	"openrouter": {baseURL: "https://openrouter.ai/api/v1", needsKey: true},
	"ollama":     {baseURL: "http://127.0.0.1:11434/v1", path: "/v1", dialect: schema.Plain, forcing: forcesNone, noParallelSwitch: true},
	"vllm":       {baseURL: "http://127.0.0.1:8000/v1", path: "/v1"},
	// Its own port, 8080, is also the orchestrator's, so it has no default.
	"llamacpp": {path: "/v1", dialect: schema.Plain, forcing: forcesSome, serialByDefault: true},
}

// Provider is what a configuration needs to know of a provider.
type Provider struct {
	BaseURL, Path string
	NeedsKey      bool
	// API is the one to use unless the configuration names another.
	API string
}

// Lookup returns the defaults for one of a provider's models.
func Lookup(provider, model string) (_ Provider, known bool) {
	p, known := profiles[provider]
	if p.needsResponses != nil && p.needsResponses.MatchString(model) {
		return Provider{p.baseURL, p.path, p.needsKey, Responses}, known
	}
	return Provider{p.baseURL, p.path, p.needsKey, Chat}, known
}

// Providers names the profiles.
func Providers() []string { return slices.Sorted(maps.Keys(profiles)) }
