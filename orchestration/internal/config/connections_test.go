package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/orchestration/internal/config"
)

func TestAConnectionThatCouldNotWorkOrWouldBeUnsafeIsRefused(t *testing.T) {
	const oauth = "tools: [t], auth_url: 'https://p.example/a', token_url: 'https://p.example/t', client_id: c"
	for content, want := range map[string]string{
		"connections: {c: {}}":                                              "must name the tools",
		"connections: {a/b: {tools: [t]}}":                                  "a connection's name",
		"connections: {c: {tools: [t], auth_url: 'https://p.example/a'}}":   "token_url: must be set beside auth_url",
		"connections: {c: {tools: [t], token_url: 'https://p.example/t'}}":  "client_id: must be set beside token_url",
		"connections: {c: {tools: [t], return_url: 'https://b.example/r'}}": "auth_url: must be set beside",
		"connections: {c: {" + oauth + ", return_url: /connected}}":         "must be a URL",
		"connections: {c: {" + oauth + ", params: {state: x}}}":             "params.state: is set by Callyard",
		"connection_keys: [short]":                                          "at least 32 characters",
	} {
		_, err := config.Load(programs.WriteFile(t, "callyard.yaml", content))
		require.ErrorContains(t, err, want, content)
	}
}
