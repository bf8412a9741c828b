package mcpapi

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/link"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// signIn sends a client that has no token to the OIDC issuer, as RFC 9728 has it. No address comes from the request's
// Host: whoever could choose that could bring a token that was meant for another server.
type signIn struct {
	access.Config
	base link.Base
}

// routes has the metadata at the root too, where older clients look for it.
func (s signIn) routes() map[string]http.Handler {
	routes := map[string]http.Handler{}
	if s.OIDC == nil {
		return routes
	}
	for _, path := range []string{metadataPath + "/mcp", metadataPath} {
		routes["GET "+path] = http.HandlerFunc(s.serveMetadata)
		routes["OPTIONS "+path] = http.HandlerFunc(allowAnyOrigin)
	}
	return routes
}

func allowAnyOrigin(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Headers", "*")
}

func (s signIn) serveMetadata(w http.ResponseWriter, r *http.Request) {
	allowAnyOrigin(w, r)
	httpkit.WriteJSON(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource: s.resource() + queryOf(r), ResourceName: "Callyard", AuthorizationServers: []string{s.OIDC.Issuer},
		ScopesSupported: s.scopes(), BearerMethodsSupported: []string{"header"},
	})
}

func (s signIn) resource() string { return string(s.base) + "/mcp" }

func (s signIn) scopes() []string {
	if s.MCP.Scopes == nil {
		return []string{"openid", "profile", "email"}
	}
	return s.MCP.Scopes
}

var plainQuery = regexp.MustCompile(`^[\w=&,.%-]{1,200}$`)

// queryOf goes into the resource's name, which the RFC, and VS Code with it, compares with the whole URL that the client has used.
func queryOf(r *http.Request) string {
	if !plainQuery.MatchString(r.URL.RawQuery) {
		return ""
	}
	return "?" + r.URL.RawQuery
}

// accepting lets the request's token be one that was issued for this server alone (RFC 8707).
func (s signIn) accepting(r *http.Request) *http.Request {
	audiences := []string{s.resource()}
	if query := queryOf(r); query != "" {
		audiences = append(audiences, s.resource()+query)
	}
	return r.WithContext(access.WithAudiences(r.Context(), audiences...))
}

// refuser is [refuse], with a challenge if signing in would help.
func (s signIn) refuser(r *http.Request) func(http.ResponseWriter, *contracts.Error) {
	return func(w http.ResponseWriter, cause *contracts.Error) {
		if s.OIDC == nil || cause.Code != contracts.Unauthenticated {
			refuse(w, cause)
			return
		}
		w.Header().Set("WWW-Authenticate", s.challenge(r))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = w.Write(jsonx.Must(refusalOf(cause)))
	}
}

func (s signIn) challenge(r *http.Request) string {
	challenge := fmt.Sprintf("Bearer resource_metadata=%q", string(s.base)+metadataPath+"/mcp"+queryOf(r))
	if scopes := s.scopes(); len(scopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(scopes, " "))
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && token != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}
