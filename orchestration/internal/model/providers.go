package model

import (
	"maps"
	"regexp"
	"slices"
)

// Provider is what a configuration needs to know of a provider. How it is asked is in its [Profile].
type Provider struct {
	// baseURL is that of OpenAI's formats, and path completes one that has none.
	baseURL, path string
	// sdkURL is what Anthropic's or Google's SDK takes to reach it.
	sdkURL   string
	NeedsKey bool
	// ChecksCalls is the default of check_calls.
	ChecksCalls bool
	// native is its own format, if that is not chat completions.
	native string
	// Formats are the only ones that it speaks. Without any, the configuration may know better.
	Formats []string
	inputs  []string
}

var (
	images        = []string{Image}
	imagesAndPDFs = []string{Image, PDF}
)

var providers = map[string]Provider{
	"compatible": {inputs: imagesAndPDFs},
	"openai":     {baseURL: "https://api.openai.com/v1", NeedsKey: true, native: Responses, inputs: imagesAndPDFs},
	"azure":      {path: "/openai/v1", inputs: imagesAndPDFs},
	"anthropic": {
		baseURL: "https://api.anthropic.com/v1", sdkURL: "https://api.anthropic.com",
		NeedsKey: true, native: Messages, inputs: imagesAndPDFs,
	},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", sdkURL: "https://generativelanguage.googleapis.com",
		NeedsKey: true, native: Gemini, inputs: imagesAndPDFs,
	},
	"bedrock":    {Formats: []string{Messages}, inputs: imagesAndPDFs},
	"vertex":     {Formats: []string{Gemini, Messages}, inputs: imagesAndPDFs},
	"xai":        {baseURL: "https://api.x.ai/v1", NeedsKey: true, inputs: images},
	"mistral":    {baseURL: "https://api.mistral.ai/v1", NeedsKey: true, inputs: images},
	"deepseek":   {baseURL: "https://api.deepseek.com", sdkURL: "https://api.deepseek.com/anthropic", NeedsKey: true},
	"groq":       {baseURL: "https://api.groq.com/openai/v1", NeedsKey: true, inputs: images},
	"openrouter": {baseURL: "https://openrouter.ai/api/v1", sdkURL: "https://openrouter.ai/api", NeedsKey: true, inputs: imagesAndPDFs},
	"ollama":     {baseURL: "http://127.0.0.1:11434/v1", path: "/v1", sdkURL: "http://127.0.0.1:11434", inputs: images, ChecksCalls: true},
	"vllm":       {baseURL: "http://127.0.0.1:8000/v1", path: "/v1", sdkURL: "http://127.0.0.1:8000", inputs: images},
	// Its own port, 8080, is also the orchestrator's, so it has no default.
	"llamacpp": {path: "/v1", inputs: images, ChecksCalls: true},
}

// Lookup finds a provider by its name.
func Lookup(name string) (_ Provider, known bool) {
	provider, known := providers[name]
	return provider, known
}

// Providers names them all.
func Providers() []string { return slices.Sorted(maps.Keys(providers)) }

// Of OpenAI's models, some take tools through one of its formats only.
var (
	needsResponses = regexp.MustCompile(`^gpt-[6-9]|codex|-pro\b`)
	needsChat      = regexp.MustCompile(`-(search|audio)\b`)
)

// DefaultFormat returns the format of a model that names none. Unless it may be the native one, it is one of OpenAI's.
func DefaultFormat(provider, model string, mayBeNative bool) string {
	switch native := providers[provider].native; {
	case provider == "bedrock", provider == "vertex" && namedAsClaude.MatchString(model):
		return Messages
	case provider == "vertex":
		return Gemini
	case IsOpenAI(provider) && needsResponses.MatchString(model):
		return Responses
	case mayBeNative && native != "" && !needsChat.MatchString(model):
		return native
	}
	return Chat
}

// Native returns the provider's own format, or "" if that is chat completions.
func (p Provider) Native() string { return p.native }

// IsOpenAIFormat reports whether a format is one of OpenAI's two.
func IsOpenAIFormat(format string) bool { return format != Messages && format != Gemini }

// Address returns the default base URL in a format, and the path that completes one which has none.
func (p Provider) Address(format string) (baseURL, path string) {
	if IsOpenAIFormat(format) {
		return p.baseURL, p.path
	}
	return p.sdkURL, ""
}

// Inputs returns the kinds of file that its models take by default.
func (p Provider) Inputs(format string) []string {
	if IsOpenAIFormat(format) && (p.native == Messages || p.native == Gemini) {
		return images // their compatible layers take no PDF
	}
	return p.inputs
}
