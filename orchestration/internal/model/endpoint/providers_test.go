package endpoint

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/model"
)

func promptWith(t *testing.T, provider, name, properties string) model.Prompt {
	tool, err := schema.NewTool(contracts.Tool{Name: "find", Parameters: []byte(`{"type":"object","properties":` + properties + `}`)})
	require.NoError(t, err)
	return model.Prompt{Settings: api.ModelSettings{Provider: provider, Model: name, Revision: model.Revision}, Tools: []schema.Tool{tool}}
}

func TestClaudeIsAskedForAToolInWords(t *testing.T) {
	for provider, name := range map[string]string{"anthropic": "any", "openrouter": "anthropic/claude-opus-5.5", "compatible": "us.anthropic.claude-sonnet-5-5"} {
		p := promptWith(t, provider, name, `{}`)
		for _, p.Choice = range []api.ToolChoice{{Mode: api.ToolsRequired}, {Mode: api.ToolsRequired, Tool: "find"}} {
			assert.Empty(t, field(t, p, "tool_choice"))
			assert.Contains(t, field(t, p, "messages"), "must be a call to")
		}
		p.Settings.Revision = 0
		assert.Contains(t, field(t, p, "tool_choice"), "find", "a past request is rebuilt as it was sent")
	}
}

func TestALocalModelReadsASchemaInTheUsualOrder(t *testing.T) {
	for _, provider := range []string{"llamacpp", "ollama"} {
		p := promptWith(t, provider, "local", `{"a":{"description":"A.","type":"string"}}`)
		assert.Contains(t, string(Body(p)), `{"type":"object","properties":{"a":{"type":"string","description":"A."}}}`)
		p.Settings.Revision = 2
		assert.Contains(t, string(Body(p)), `{"properties":{"a":{"description":"A.","type":"string"}},"type":"object"}`, "a past request is rebuilt as it was sent")
	}
}

func TestOpenAIIsSentNoLookAhead(t *testing.T) {
	const properties = `{"to":{"type":"string","pattern":"^(?!\\.)[a-z.]+@[a-z.]+$"},"zip":{"type":"string","pattern":"^[0-9]+$"}}`
	for provider, name := range map[string]string{"openai": "any", "azure": "any", "openrouter": "openai/gpt-5.5"} {
		p := promptWith(t, provider, name, properties)
		for _, p.Settings.API = range []string{model.Chat, model.Responses} {
			for _, p.Settings.Strict = range []bool{false, true} {
				assert.NotContains(t, field(t, p, "tools"), "(?!")
				assert.Contains(t, field(t, p, "tools"), "^[0-9]+$")
			}
		}
		p.Answer = p.Tools[0].Schema
		assert.NotContains(t, field(t, p, "text"), "(?!")
	}
	assert.Contains(t, field(t, promptWith(t, "vllm", "qwen3", properties), "tools"), "(?!")
}

func TestClaudeKnowsAPropertyByItsAliasOnly(t *testing.T) {
	const properties = `{"filter[id]":{"type":"integer"}}`
	p := promptWith(t, "anthropic", "any", properties)
	reply, failure := answering(t, 200, whole(`{"tool_calls":[`+fn("", "find", `{"filter_id":"x"}`)+`]}`)).Ask(t.Context(), p, func(string) {})
	require.Nil(t, failure)
	assert.Equal(t, `find{"filter[id]":"x"}`, callsOf(reply))

	p.Entries = past(reply)
	p.Entries[1].Results[0] = `{"error":{"code":"invalid_arguments","message":"They do not fit:\n/filter[id]: expected integer"}}`
	for _, p.Settings.API = range Formats() {
		assert.NotContains(t, string(Body(p)), "filter[id]")
		assert.Equal(t, 3, strings.Count(string(Body(p)), "filter_id"), "in the schema, the call and the fault")
	}
	p.Settings.Provider = "openai"
	assert.Equal(t, 3, strings.Count(string(Body(p)), "filter[id]"), "a fallback reads the real name")
}

func TestAnExtraOfChatGoesWhereResponsesHasIt(t *testing.T) {
	p := promptWith(t, "openai", "any", `{}`)
	p.Settings.API, p.Answer = model.Responses, p.Tools[0].Schema
	require.NoError(t, jsonx.Unmarshal([]byte(`{"reasoning_effort":"low","reasoning":{"summary":"auto"},"verbosity":"low","max_completion_tokens":7,"store":true}`),
		&p.Settings.Extra))
	assert.JSONEq(t, `{"effort":"low","summary":"auto"}`, field(t, p, "reasoning"))
	assert.JSONEq(t, `{"verbosity":"low","format":{"type":"json_schema","name":"answer","strict":false,"schema":{"type":"object","properties":{}}}}`, field(t, p, "text"))
	for key, want := range map[string]string{"max_output_tokens": "7", "store": "true", "reasoning_effort": "", "verbosity": "", "max_completion_tokens": ""} {
		assert.Equal(t, want, field(t, p, key), key)
	}
	p.Settings.API = model.Chat
	assert.Equal(t, `"low"`, field(t, p, "reasoning_effort"))
}

func TestFinishReasonsOfOtherProviders(t *testing.T) {
	for reason, want := range map[string]contracts.Code{
		"content_filter: PROHIBITED_CONTENT": contracts.ModelRefused, "SAFETY": contracts.ModelRefused, "refusal": contracts.ModelRefused,
		"function_call_filter: MALFORMED_FUNCTION_CALL": contracts.InvalidArguments, "UNEXPECTED_TOOL_CALL": contracts.InvalidArguments,
	} {
		_, _, failure := ask(t, answering(t, 200, sse(delta(`{"content":"So"}`), finish(reason), finish(""), "[DONE]")))
		require.NotNil(t, failure, reason)
		assert.Equal(t, want, failure.Code, reason)
	}
}

func TestTheBodyOfA429SaysWhatToDo(t *testing.T) {
	gemini := func(quota string) string {
		return `[{"error": {"code": 429, "message": "You exceeded your current quota, please check your plan and billing details.", "details": [
			{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "` + quota + `"}]},
			{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "45.5s"}]}}]`
	}
	saying := func(words string) string { return `{"error":{"message":"` + words + `","code":"rate_limit_exceeded"}}` }
	for _, c := range []struct {
		body string
		code contracts.Code
		wait time.Duration
	}{
		{gemini("GenerateRequestsPerMinutePerProjectPerModel"), contracts.ModelUnavailable, 45500 * time.Millisecond},
		{gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), contracts.ModelQuota, 45500 * time.Millisecond},
		{saying("Please retry in 3.5s."), contracts.ModelUnavailable, 3500 * time.Millisecond},
		{saying("Limit 30000, Used 29000, Requested 2000. Please try again in 1m2s."), contracts.ModelUnavailable, 62 * time.Second},
		{saying("Please try again in 20ms."), contracts.ModelUnavailable, 20 * time.Millisecond},
		{saying("Please retry after 6 seconds."), contracts.ModelUnavailable, 6 * time.Second},
		{saying("Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 30601."), contracts.ContextOverflow, 0},
	} {
		_, _, failure := ask(t, answering(t, 429, c.body))
		require.NotNil(t, failure)
		assert.Equal(t, c.code, failure.Code, c.body)
		assert.Equal(t, c.wait, failure.RetryAfter, c.body)
	}
}

func TestReasoningTokensAreCountedOnce(t *testing.T) {
	for provider, usage := range map[string]string{
		"openai":   `"completion_tokens":103,"total_tokens":135,"completion_tokens_details":{"reasoning_tokens":94}`,
		"xai":      `"completion_tokens":9,"total_tokens":135,"completion_tokens_details":{"reasoning_tokens":94}`,
		"gemini":   `"completion_tokens":9,"total_tokens":135`,
		"no total": `"completion_tokens":9,"completion_tokens_details":{"reasoning_tokens":94}`,
	} {
		usage = `"usage":{"prompt_tokens":32,` + usage + `}`
		for format, body := range map[string]string{
			model.Chat: sse(delta(`{"content":"Yes"}`), `{`+usage+`}`, "[DONE]"),
			model.Responses: `{"status":"completed","output":[{"type":"message","content":[{"text":"Yes"}]}],` +
				strings.NewReplacer("prompt", "input", "completion", "output").Replace(usage) + `}`,
		} {
			m := answering(t, 200, body)
			m.Settings.API = format
			reply, _, failure := ask(t, m)
			require.Nil(t, failure)
			assert.Equal(t, api.Usage{InputTokens: 32, OutputTokens: 103, ReasoningTokens: 94}, reply.Usage, provider)
		}
	}
}
