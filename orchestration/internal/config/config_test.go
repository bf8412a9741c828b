package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func load(t *testing.T, content string) (File, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "c.yaml")
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return Load(name)
}

func TestDefaults(t *testing.T) {
	f, err := load(t, "models: {default: {base_url: 'http://127.0.0.1:1/v1', model: m}}\nagents: {a: {}}\n")
	require.NoError(t, err)
	assert.Equal(t, "default", f.Agents["a"].Model)
	assert.Equal(t, 20, f.Agents["a"].MaxRounds)
	assert.Equal(t, "compatible", f.Endpoints()["default"].Settings.Provider)
}

func TestAllFaultsAreReportedWithTheirLines(t *testing.T) {
	_, err := load(t, `models:
  default: {base_url: localhost, model: m}
agents:
  support:
    model: gpt
    tools: ["crm_["]
policies:
  - tools: []
    action: permit
auth:
  keys:
    - {name: a, key: "", roles: [finance]}
`)
	for _, want := range []string{
		"c.yaml:2: models.default.base_url: must be a URL",
		`c.yaml:5: agents.support.model: there is no model "gpt"; the models are ["default"]`,
		"c.yaml:6: agents.support.tools[0]:",
		"c.yaml:8: policies[0].tools: is empty",
		`c.yaml:9: policies[0].action: is allow, require_approval or deny, not "permit"`,
		"c.yaml:12: auth.keys[0].key: is empty",
		"c.yaml:12: auth.keys[0].roles: needs one of",
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestModelAndAgentFaults(t *testing.T) {
	_, err := load(t, `models:
  default: {provider: opneai, model: m}
  keyless: {provider: groq, model: m, extra: {messages: []}}
agents:
  a:
    fallbacks: [spare]
    must_succeed: [refund]
    output_schema: {type: objekt}
`)
	for _, want := range []string{
		`c.yaml:2: models.default.provider: "opneai" is none of anthropic, azure`,
		"c.yaml:3: models.keyless.api_key: is empty", "c.yaml:3: models.keyless.extra.messages: is set by Callyard",
		"c.yaml:6: agents.a.fallbacks[0]:", "c.yaml:7: agents.a.must_succeed[0]:", "c.yaml:8: agents.a.output_schema.type:",
	} {
		assert.ErrorContains(t, err, want)
	}
	_, err = load(t, "agents:\n  a:\n    tool_choice: [auto, always]\n")
	assert.ErrorContains(t, err, `c.yaml:3: agents.a.tool_choice: tool_choice is "auto"`)
}

func TestEmbeddingsNeedAModelAndAService(t *testing.T) {
	_, err := load(t, "embeddings: {base_url: 'localhost:11434'}\n")
	assert.ErrorContains(t, err, "embeddings.model: is missing")
	assert.ErrorContains(t, err, "embeddings.base_url: ")
	_, err = load(t, "embeddings: {model: m}\n")
	assert.ErrorContains(t, err, "embeddings.api_key: is empty")
}

func TestEntraNeedsTheScopeProfile(t *testing.T) {
	const file = "auth: {oidc: {issuer: 'https://login.microsoftonline.com/shop/v2.0', audience: a, client_id: c, scopes: [email]}}\n"
	_, err := load(t, file)
	require.NoError(t, err)
	_, err = load(t, file+"strict: true\n")
	assert.ErrorContains(t, err, "c.yaml:1: auth.oidc.scopes: add profile")
}
