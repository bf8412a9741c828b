package config

import (
	"regexp"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/access"
)

// scopeToken is from RFC 6749, section 3.3. It also keeps a scope from breaking out of its header.
var scopeToken = regexp.MustCompile(`^[!#-\[\]-~]+$`)

func checkMCP(source *configfile.File, auth access.Config) {
	at := configfile.Path{"auth", "mcp", "scopes"}
	if auth.MCP.Scopes != nil && auth.OIDC == nil {
		source.Faultf(at, "needs auth.oidc, which names the issuer that clients ask for them")
	}
	for i, scope := range auth.MCP.Scopes {
		if !scopeToken.MatchString(scope) {
			source.Faultf(at.To(i), "must be one scope, in ASCII with no spaces, quotes or backslashes")
		}
	}
}
