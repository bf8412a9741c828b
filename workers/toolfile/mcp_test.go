package toolfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/mcptool"
)

func TestTheFileChoosesAndOverridesAServersTools(t *testing.T) {
	server := mcpServer{
		group: group{Prefix: "fs_", Include: []string{"read*", "write"}, Exclude: []string{"*media"}, settings: settings{MaxConcurrent: 2, FailureCodes: []string{"isError"}}},
		Overrides: map[string]override{
			"r*":    {settings: settings{Effect: contracts.Write}},
			"*ead*": {settings: settings{Effect: contracts.Read}},
			"read":  {settings: settings{Effect: contracts.Idempotent}},
			"write": {Name: "save", settings: settings{FailureCodes: []string{}}},
		},
	}
	assert.Equal(t, map[string]mcptool.Tool{
		"read":      {Tool: contracts.Tool{Name: "fs_read", Effect: contracts.Idempotent, MaxConcurrent: 2}, FailureCodes: []string{"isError"}},
		"read/text": {Tool: contracts.Tool{Name: "fs_read/text", Effect: contracts.Read, MaxConcurrent: 2}, FailureCodes: []string{"isError"}},
		"write":     {Tool: contracts.Tool{Name: "save", MaxConcurrent: 2}, FailureCodes: []string{}},
	}, server.adapt([]contracts.Tool{{Name: "read"}, {Name: "read/text"}, {Name: "read_media"}, {Name: "write"}, {Name: "move"}}))
}

func TestFaultsInServersAndCommandsAreFoundAtStart(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "run"), []byte("#!/bin/sh\n"), 0o700))
	for content, want := range map[string]string{
		"{mcp: [{command: [./run]}], tools: [{name: a, command: [./run], env: {A: 1}}]}": "",

		"mcp: [{prefix: a}]":                                                "needs either command or url",
		"mcp: [{url: 'ftp://h'}]":                                           "url must start with",
		"mcp: [{url: 'http://h', env: {A: b}}]":                             "go with command",
		"mcp: [{command: [./run], headers: {A: b}}]":                        "go with url",
		"mcp: [{command: [./run], include: ['[']}]":                         "well-formed glob",
		"mcp: [{command: [./run], prefix: 'a*b'}]":                          "prefix",
		"mcp: [{command: [./run], overrides: {a: {effect: rea}}}]":          "overrides.a",
		"mcp: [{command: [./run], connection: a}]":                          "needs a server with a url",
		"mcp: [{command: [./run], overrides: {a: {connection: a}}}]":        "needs a server with a url",
		"mcp: [{command: [./run], transport: sse}]":                         "go with url",
		"mcp: [{url: 'http://h', transport: ws}]":                           "sse",
		"mcp: [{url: 'http://h', oauth: {token_file: a}}]":                  "oauth needs a url with https",
		"mcp: [{url: 'https://h', oauth: {client_id: a}}]":                  "oauth needs token_file",
		"mcp: [{url: 'https://h', oauth: {client_secret: a}}]":              "no client_id",
		"mcp: [{url: 'https://h', oauth: {}, headers: {authorization: a}}]": "headers cannot have it",
		"tools: [{name: a, command: [./run --fast]}]":                       "no shell reads it",
		"tools: [{name: a, command: []}]":                                   "must name a program",
		"tools: [{name: a, command: [./run], dir: gone}]":                   "is not a folder",
		"tools: [{name: a, command: [./run], http: {url: 'h'}}]":            "has http",
	} {
		file := filepath.Join(dir, "tools.yaml")
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		if _, _, err := load(t.Context(), file); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestLoginFindsOneServer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tools.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`mcp:
  - {url: 'https://crm.example/mcp', prefix: crm_, oauth: {token_file: crm.json}}
  - {url: 'https://hub.example/a', oauth: {token_file: a.json}}
  - {url: 'https://hub.example/b', oauth: {token_file: b.json}}
  - {url: 'https://plain.example'}`), 0o600))
	for name, want := range map[string]string{"crm.example": "crm.json", "crm_": "crm.json", "b.json": "b.json", "hub.example": "", "plain.example": "", "": ""} {
		oauth, err := (&login{Config: file, Server: name}).chosen()
		if want == "" {
			assert.ErrorContains(t, err, "crm.example (crm.json), hub.example (a.json), hub.example (b.json)")
		} else if assert.NoError(t, err) {
			assert.Equal(t, filepath.Join(filepath.Dir(file), want), oauth.TokenFile)
		}
	}
}
