package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/orchestration/internal/connection"
)

var (
	connectionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	// ownParams are those on which the safety of a consent rests.
	ownParams = []string{"client_id", "code_challenge", "code_challenge_method", "redirect_uri", "response_type", "state"}
)

func checkConnections(source *configfile.File, f File) {
	for i, key := range f.ConnectionKeys {
		if len(strings.TrimSpace(key)) < connection.MinKeyLength {
			source.Faultf(configfile.Path{"connection_keys", i}, "must have at least %d characters; make one with: openssl rand -base64 32", connection.MinKeyLength)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Connections)) {
		at := configfile.Path{"connections", name}
		if !connectionName.MatchString(name) {
			source.Faultf(at, "a connection's name has 1 to 64 letters, digits, _ and -")
		}
		checkConnection(source, at, f.Connections[name])
	}
}

func checkConnection(source *configfile.File, at configfile.Path, c connection.Config) {
	if c.Tools.Check(source, at.To("tools")); len(c.Tools) == 0 {
		source.Faultf(at.To("tools"), "must name the tools that get the users' tokens, such as [calendar_*]")
	}
	for _, url := range [][2]string{{"auth_url", c.AuthURL}, {"token_url", c.TokenURL}, {"revoke_url", c.RevokeURL}, {"return_url", c.ReturnURL}} {
		if url[1] == "" {
			continue
		}
		if parsed := checkURL(source, at.To(url[0]), url[1]); parsed.Scheme == "http" && !loopback.IsHost(parsed.Hostname()) {
			source.Warnf(at.To(url[0]), "is not https, so codes and tokens can be read on their way")
		}
	}
	for _, name := range ownParams {
		if _, given := c.Params[name]; given {
			source.Faultf(at.To("params", name), "is set by Callyard")
		}
	}
	switch {
	case c.MCP != "":
		checkMCPConnection(source, at, c)
	case c.Issuer != "" || c.Register:
		source.Faultf(at.To("mcp"), "must be set beside issuer or register")
	case c.AuthURL != "" && c.TokenURL == "":
		source.Faultf(at.To("token_url"), "must be set beside auth_url")
	case c.TokenURL != "" && c.ClientID == "":
		source.Faultf(at.To("client_id"), "must be set beside token_url")
	case c.AuthURL == "" && (c.ReturnURL != "" || len(c.Scopes)+len(c.Params) > 0):
		source.Faultf(at.To("auth_url"), "must be set beside return_url, scopes or params, which only a consent uses")
	}
}

func checkMCPConnection(source *configfile.File, at configfile.Path, c connection.Config) {
	for _, url := range [][2]string{{"mcp", c.MCP}, {"issuer", c.Issuer}} {
		if url[1] == "" {
			continue
		}
		if parsed := checkURL(source, at.To(url[0]), url[1]); parsed.Scheme == "http" && !loopback.IsHost(parsed.Hostname()) {
			source.Faultf(at.To(url[0]), "must be https, except on loopback, since it says where users sign in")
		}
	}
	if _, given := c.Params["resource"]; given {
		source.Faultf(at.To("params", "resource"), "is set by Callyard")
	}
	switch {
	case c.AuthURL+c.TokenURL+c.RevokeURL != "":
		source.Faultf(at, "has mcp, so it cannot have auth_url, token_url or revoke_url: the MCP server says where those are")
	case c.ClientID != "" && c.Register:
		source.Faultf(at.To("register"), "cannot be set beside client_id")
	case c.ClientSecret != "" && c.ClientID == "":
		source.Faultf(at.To("client_id"), "must be set beside client_secret")
	case c.ClientSecret != "" && c.Issuer == "":
		source.Faultf(at.To("issuer"), "must be set beside client_secret, or the MCP server could choose who gets the secret")
	}
}
