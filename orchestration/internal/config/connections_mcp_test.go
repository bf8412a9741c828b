package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAConnectionToAnMCPServerIsChecked(t *testing.T) {
	const server = "mcp: 'https://mcp.example.com/mcp'"
	for keys, want := range map[string]string{
		server + ", scopes: [read], return_url: 'https://app.example.com/back'":            "",
		server + ", client_id: yard, client_secret: s, issuer: 'https://auth.example.com'": "",

		server + ", auth_url: 'https://auth.example.com'": "cannot have auth_url",
		server + ", params: {resource: other}":            "params.resource: is set by Callyard",
		server + ", client_id: yard, client_secret: s":    "issuer: must be set beside client_secret",
		server + ", client_secret: s":                     "client_id: must be set",
		server + ", client_id: yard, register: true":      "register: cannot be set",
		"mcp: 'http://mcp.example.com/mcp'":               "mcp: must be https",
		"mcp: mcp.example.com":                            "mcp: must be a URL",
		"issuer: 'https://auth.example.com'":              "mcp: must be set",
	} {
		_, err := load(t, "connection_keys: ["+strings.Repeat("k", 32)+"]\nconnections: {notes: {tools: [a], "+keys+"}}")
		if want == "" {
			assert.NoError(t, err, keys)
		} else {
			assert.ErrorContains(t, err, want, keys)
		}
	}
}
