// Package oauthmcp is a test double for an MCP server that wants OAuth, with its authorization server. Both are on loopback.
package oauthmcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// The client that is registered from the start, with any redirect URL, and the scope that the MCP server asks for.
const (
	ClientID     = "registered-client"
	ClientSecret = "registered-client-secret"
	Scope        = "notes"
)

// UserHeader tells the protected handler whose token a request has. For client credentials it is the client's id.
const UserHeader = "X-Token-Owner"

// Server is the two servers.
type Server struct {
	// URL is the MCP server's, and Issuer the authorization server's.
	URL, Issuer string

	t  testing.TB
	mu sync.Mutex
	// changes are laid over both documents of metadata.
	changes  map[string]any
	person   string
	lifetime int
	clients  map[string]client
	codes    map[string]url.Values
	// access and refresh hold the owner of each token.
	access, refresh map[string]string
	counts          map[string]int
}

// Start protects an MCP handler until the test ends. At first dana consents, and tokens last an hour.
func Start(t testing.TB, protected http.Handler) *Server {
	s := &Server{
		t: t, person: "dana", lifetime: 3600, clients: map[string]client{ClientID: {secret: ClientSecret}},
		codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}, counts: map[string]int{},
	}
	resource, issuer := httptest.NewServer(s.protect(protected)), httptest.NewServer(http.HandlerFunc(s.serveIssuer))
	t.Cleanup(issuer.Close)
	t.Cleanup(func() { resource.CloseClientConnections(); resource.Close() })
	s.URL, s.Issuer = resource.URL+"/mcp", issuer.URL
	return s
}

func (s *Server) protect(next http.Handler) http.HandlerFunc {
	const metadataPath = "/.well-known/oauth-protected-resource/mcp"
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		owner := s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		metadata := s.changed(map[string]any{"resource": s.URL, "authorization_servers": []string{s.Issuer}, "scopes_supported": []string{Scope}})
		s.mu.Unlock()
		switch {
		case r.URL.Path == metadataPath:
			reply(w, http.StatusOK, metadata)
		case owner == "":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="invalid_token", resource_metadata="http://%s%s"`, r.Host, metadataPath))
			reply(w, http.StatusUnauthorized, map[string]any{"error": "invalid_token"})
		default:
			r.Header.Set(UserHeader, owner)
			next.ServeHTTP(w, r)
		}
	}
}

func (s *Server) changed(metadata map[string]any) map[string]any {
	for key, value := range s.changes {
		if _, has := metadata[key]; has {
			metadata[key] = value
		}
	}
	return metadata
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// ChangeMetadata replaces members of either server's metadata.
func (s *Server) ChangeMetadata(changes map[string]any) { s.locked(func() { s.changes = changes }) }

// SignsIn sets who consents from now on. With "", everyone refuses.
func (s *Server) SignsIn(person string) { s.locked(func() { s.person = person }) }

// TokensLast sets the expires_in of new tokens. The MCP server takes them until [Server.Expire].
func (s *Server) TokensLast(seconds int) { s.locked(func() { s.lifetime = seconds }) }

// Expire ends every access token.
func (s *Server) Expire() { s.locked(func() { clear(s.access) }) }

// Revoke ends every access token and every refresh token.
func (s *Server) Revoke() { s.locked(func() { clear(s.access); clear(s.refresh) }) }

// ForgetClients removes every client.
func (s *Server) ForgetClients() { s.locked(func() { clear(s.clients) }) }

// Token returns an access token of a person's.
func (s *Server) Token(person string) (token string) {
	s.locked(func() { token = issue(s.access, person) })
	return token
}

// Count says how often a grant type has given tokens, or with "register" how many clients have registered.
func (s *Server) Count(grant string) (n int) {
	s.locked(func() { n = s.counts[grant] })
	return n
}

// Consent opens a consent URL as a browser would, and returns where that is sent next.
func (s *Server) Consent(address string) *url.URL {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, address, nil)
	require.NoError(s.t, err)
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	next, err := response.Location()
	require.NoError(s.t, err, "the authorization server answered %s", response.Status)
	return next
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
