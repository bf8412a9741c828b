package config

import (
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

func checkAuth(source *configfile.File, auth access.Config) {
	withRights := auth.RolesWithRights()
	for i, key := range auth.Keys {
		at := configfile.Path{"auth", "keys", i}
		if key.Name == "" || key.Name == access.Temporal || key.Name != text.Line(key.Name) {
			source.Faultf(at.To("name"), "must be a line of text, and cannot be %q", access.Temporal)
		}
		if key.Key == "" {
			source.Faultf(at.To("key"), "is empty")
		} else if slices.ContainsFunc(auth.Keys[:i], func(earlier access.Key) bool { return earlier.Key == key.Key }) {
			source.Faultf(at.To("key"), "is the same as an earlier key")
		}
		if !slices.ContainsFunc(withRights, key.Has) {
			source.Faultf(at.To("roles"), "needs one of %s", strings.Join(withRights, ", "))
		}
		if _, err := key.Expiry(); err != nil {
			source.Faultf(at.To("expires_at"), "%v", err)
		}
		checkGrant(source, at, key.Grant)
		checkTenant(source, at.To("tenant"), key.Tenant)
	}
	for i, proxy := range auth.TrustedProxies {
		if _, err := access.ParseProxy(proxy); err != nil {
			source.Faultf(configfile.Path{"auth", "trusted_proxies", i}, "%v", err)
		}
	}
	if at := (configfile.Path{"auth", "oidc"}); auth.OIDC != nil {
		checkURL(source, at.To("issuer"), auth.OIDC.Issuer)
		if auth.OIDC.Audience == "" {
			source.Faultf(at.To("audience"), "must be set, or a token for any other service would do")
		}
		checkGrant(source, at, auth.OIDC.Grant)
		checkScopes(source, at.To("scopes"), *auth.OIDC)
	}
	checkTenantsInAuth(source, auth)
	checkMCP(source, auth)
	checkEndUsers(source, auth.EndUsers)
}

var entraIssuer = regexp.MustCompile(`^https://(login\.(partner\.)?microsoftonline\.\w+|sts\.windows\.net|[\w-]+\.ciamlogin\.com)/`)

func checkScopes(source *configfile.File, at configfile.Path, oidc access.OIDC) {
	if entraIssuer.MatchString(oidc.Issuer) && oidc.Scopes != nil && !slices.Contains(oidc.Scopes, "profile") {
		source.Warnf(at, "add profile: without it Entra sends no oid, and one person counts as two, in the console and in the API")
	}
}

func checkGrant(source *configfile.File, at configfile.Path, grant access.Grant) {
	grant.Agents.Check(source, at.To("agents"))
	grant.Tools.Check(source, at.To("tools"))
}
