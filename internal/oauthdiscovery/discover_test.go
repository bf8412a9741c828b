package oauthdiscovery

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"callyard.dev/callyard/internal/testbed/oauthmcp"
)

func TestFromAURLToTokens(t *testing.T) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	server, err := Discover(t.Context(), double.URL+"?key=1", Options{})
	require.NoError(t, err)
	assert.Equal(t, []any{double.URL, double.Issuer, []string{oauthmcp.Scope}, Loopback}, []any{server.Resource, server.Issuer, server.Scopes, server.Network})

	back, verifier := double.Issuer+"/back", oauth2.GenerateVerifier()
	client, err := server.Register(t.Context(), back)
	require.NoError(t, err)
	query := double.Consent(server.ConsentURL(client, back, "state", verifier)).Query()
	for _, issuer := range []string{"", double.URL} {
		_, err = server.Exchange(t.Context(), client, back, verifier, url.Values{"code": query["code"], "iss": {issuer}})
		require.ErrorContains(t, err, "names the issuer")
	}
	token, err := server.Exchange(t.Context(), client, back, verifier, query)
	require.NoError(t, err)
	next, err := server.Refresh(t.Context(), client, token.RefreshToken)
	require.NoError(t, err)
	assert.NotEqual(t, token.RefreshToken, next.RefreshToken)

	_, err = server.ClientToken(t.Context(), Client{ID: oauthmcp.ClientID, Secret: oauthmcp.ClientSecret})
	require.NoError(t, err)
}

func TestMetadataIsChecked(t *testing.T) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	origin := strings.TrimSuffix(double.URL, "/mcp")
	for _, c := range []struct {
		member  string
		value   any
		options Options
		want    string
	}{
		{"resource", origin + "/", Options{}, ""},
		{"resource", origin + "/mc", Options{}, "another resource"},
		{"resource", double.Issuer + "/mcp", Options{}, "another resource"},
		{"resource", strings.Repeat("x", maxMetadataBytes), Options{}, "1 MiB"},
		{"authorization_servers", nil, Options{}, "names no authorization server"},
		{"authorization_servers", []string{origin}, Options{}, "publishes no metadata"},
		{"authorization_servers", []string{origin, double.Issuer}, Options{Issuer: double.Issuer + "/"}, ""},
		{"authorization_servers", []string{origin}, Options{Issuer: double.Issuer}, "and not " + double.Issuer},
		{"issuer", origin, Options{}, "does not match"},
		{"code_challenge_methods_supported", []string{"plain"}, Options{}, "S256"},
		{"code_challenge_methods_supported", nil, Options{ClientCredentials: true}, ""},
		{"grant_types_supported", []string{"authorization_code"}, Options{ClientCredentials: true}, "client credentials"},
		{"authorization_endpoint", "ftp://localhost/", Options{}, "needs https"},
		{"token_endpoint", "", Options{}, "not a URL"},
	} {
		double.ChangeMetadata(map[string]any{c.member: c.value})
		if _, err := Discover(t.Context(), double.URL, c.options); c.want == "" {
			assert.NoError(t, err, c.member)
		} else {
			assert.ErrorContains(t, err, c.want, c.member)
		}
	}
}

func TestAServerWithoutAChallengeIsFoundByTheWellKnownPaths(t *testing.T) {
	const issuer = `{"issuer":"HERE%s","authorization_endpoint":"HERE/a","token_endpoint":"HERE/t",
		"code_challenge_methods_supported":["S256"],"scopes_supported":["offline_access"]}`
	for name, c := range map[string]struct {
		documents map[string]string
		scopes    []string
	}{
		"at the root, with OpenID": {map[string]string{
			wellKnown: `{"resource":"HERE","authorization_servers":["HERE/realm"],"scopes_supported":["read"]}`,
			"/realm/.well-known/openid-configuration": fmt.Sprintf(issuer, "/realm"),
		}, []string{"read", "offline_access"}},
		"its own issuer": {map[string]string{"/.well-known/oauth-authorization-server": fmt.Sprintf(issuer, "")}, []string{}},
	} {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if c.documents[r.URL.Path] == "" {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, strings.ReplaceAll(c.documents[r.URL.Path], "HERE", "http://"+r.Host))
		}))
		t.Cleanup(site.Close)
		server, err := Discover(t.Context(), site.URL+"/v1/mcp", Options{})
		require.NoError(t, err, name)
		assert.Equal(t, site.URL+"/t", server.TokenURL, name)
		assert.Equal(t, c.scopes, server.Scopes, name)
	}
}

func TestAddressesAreClassed(t *testing.T) {
	for address, want := range map[string]Network{
		"203.0.113.7": Public, "2001:db8::1": Public, "10.1.2.3": Private, "100.64.0.1": Private, "fd00::1": Private, "::ffff:192.168.0.1": Private,
		"127.0.0.2": Loopback, "::1": Loopback, "169.254.0.1": reserved, "fe80::1": reserved, "0.0.0.0": reserved, "::": reserved,
	} {
		assert.Equal(t, want, networkOf(netip.MustParseAddr(address)), address)
	}
	assert.ErrorContains(t, Loopback.checkAddress("http://auth.example/token"), "needs https")
}

func TestRequestsStayWhereTheyMayGo(t *testing.T) {
	inner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request has arrived") }))
	t.Cleanup(inner.Close)
	for _, network := range []Network{Public, Private} {
		_, err := Server{TokenURL: inner.URL, Network: network}.ClientToken(t.Context(), Client{ID: "id"})
		require.ErrorContains(t, err, "private address")
		// This is what stops a name that is looked up to such an address.
		_, err = network.dialer().DialContext(t.Context(), "tcp", inner.Listener.Addr().String())
		require.ErrorContains(t, err, "private address")
	}
	redirecting := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusTemporaryRedirect))
	t.Cleanup(redirecting.Close)
	_, err := Server{TokenURL: redirecting.URL, Network: Loopback}.ClientToken(t.Context(), Client{ID: "id", Secret: "secret"})
	require.ErrorContains(t, err, "307")
}
