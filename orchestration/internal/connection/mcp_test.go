package connection

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/oauthmcp"
)

func TestReplicasShareOneRegisteredClient(t *testing.T) {
	r := newMCPRig(t, nil)
	var ids [4]string
	var replicas sync.WaitGroup
	for i := range ids {
		replica := r.replica("first")
		replicas.Go(func() {
			p, err := replica.provider(t.Context(), "notes")
			assert.NoError(t, err)
			ids[i] = p.ClientID
		})
	}
	replicas.Wait()
	assert.Equal(t, [4]string{ids[0], ids[0], ids[0], ids[0]}, ids)
	registered := r.double.Count("register")

	// The double refuses each of these steps without the resource.
	require.NoError(t, r.replica("first").comeBack(r.answer()))
	require.NoError(t, r.replica("first").renew())
	revoked, err := r.Revoke(t.Context(), mcpAdmin, annsNotes)
	require.NoError(t, err)
	assert.True(t, revoked.RevokedAtProvider)
	assert.Equal(t, registered, r.double.Count("register"))
}

func TestARegisteredSecretIsEncryptedAndFollowsARotation(t *testing.T) {
	r := newMCPRig(t, map[string]any{"token_endpoint_auth_methods_supported": []string{"client_secret_basic"}})
	require.NoError(t, r.comeBack(r.answer()))
	rows, err := r.record.OAuthClientsSealedWith(t.Context(), r.keys[0].id)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.NotContains(t, fmt.Sprint(rows), "secret-of-")

	rotated := r.replica("second", "first")
	uses := func() [2]int {
		keys, err := rotated.Keys(t.Context())
		require.NoError(t, err)
		return [2]int{keys[0].Uses, keys[1].Uses}
	}
	assert.Equal(t, [2]int{0, 2}, uses())
	require.NoError(t, rotated.Reseal(t.Context()))
	assert.Equal(t, [2]int{2, 0}, uses())
	assert.NoError(t, r.replica("second").renew())
}

func TestWhichClientIsChosen(t *testing.T) {
	r := newMCPRig(t, map[string]any{"client_id_metadata_document_supported": true})
	askedWith := func(config Config) url.Values {
		config.MCP = r.double.URL
		r.config = config
		page, err := r.replica("first").begin()
		require.NoError(t, err)
		parsed, _ := url.Parse(page)
		return parsed.Query()
	}
	assert.Equal(t, oauthmcp.ClientID, askedWith(Config{ClientID: oauthmcp.ClientID}).Get("client_id"))

	asked := askedWith(Config{})
	document, err := r.ClientDocument("notes")
	require.NoError(t, err)
	encoded, _ := json.Marshal(document)
	assert.JSONEq(t, fmt.Sprintf(`{"client_id": %q, "client_name": "Callyard", "redirect_uris": [%q], "token_endpoint_auth_method": "none",
		"grant_types": ["authorization_code", "refresh_token"], "response_types": ["code"]}`, asked.Get("client_id"), asked.Get("redirect_uri")), string(encoded))
	assert.Equal(t, oauthmcp.Scope, asked.Get("scope"))
	assert.Zero(t, r.double.Count("register"))

	registered := askedWith(Config{Register: true}).Get("client_id")
	assert.True(t, strings.HasPrefix(registered, "client-"))
	assert.Equal(t, registered, askedWith(Config{}).Get("client_id"), "users' tokens depend on it")
}

func TestAnAnswerMustNameItsIssuer(t *testing.T) {
	r := newMCPRig(t, nil)
	for _, issuer := range []string{"", "https://another.invalid"} {
		answer := r.answer()
		answer.Set("iss", issuer)
		assert.Equal(t, errAnotherIssuer, r.comeBack(answer))
	}
	assert.Zero(t, r.double.Count("authorization_code"))
}

func TestANewIssuerGetsNothingOfTheOld(t *testing.T) {
	r := newMCPRig(t, nil)
	require.NoError(t, r.comeBack(r.answer()))
	underWay := r.answer()

	var other *httptest.Server
	other = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		assert.NotEqual(t, "/token", request.URL.Path)
		fmt.Fprintf(w, `{"issuer": %[1]q, "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token",
			"code_challenge_methods_supported": ["S256"], "client_id_metadata_document_supported": true}`, other.URL)
	}))
	defer other.Close()
	r.double.ChangeMetadata(map[string]any{"authorization_servers": []string{other.URL}})
	later := r.replica("first")
	assert.Equal(t, errAnotherIssuer, later.comeBack(underWay))
	assert.ErrorIs(t, later.renew(), ErrNotConnected)

	r.config.Issuer = r.double.Issuer
	_, err := r.replica("first").begin()
	assert.ErrorIs(t, err, contracts.Unavailable)
}

func TestAClientThatTheIssuerHasForgottenIsRegisteredAnew(t *testing.T) {
	r := newMCPRig(t, nil)
	require.NoError(t, r.comeBack(r.answer()))
	r.double.ForgetClients()
	assert.ErrorIs(t, r.renew(), ErrNotConnected)
	require.NoError(t, r.comeBack(r.answer()))
	assert.Equal(t, 2, r.double.Count("register"))
}

func TestDiscoveryIsTriedAgainAndItsLastAnswerOutlastsAnOutage(t *testing.T) {
	broken := map[string]any{"authorization_servers": []string{}}
	r := newMCPRig(t, broken)
	_, err := r.begin()
	assert.ErrorContains(t, err, "the authorization server of its MCP server could not be found")

	r.double.ChangeMetadata(nil)
	require.NoError(t, r.comeBack(r.answer()))
	r.double.ChangeMetadata(broken)
	last, _ := r.discoveries.latest.Load("notes")
	r.discoveries.latest.Store("notes", discovery{Server: last.(discovery).Server}) // as if it were old
	assert.NoError(t, r.renew())
}

func TestABackendsRefreshTokenNeedsTheIssuerAndTheClient(t *testing.T) {
	r := newMCPRig(t, nil)
	_, err := r.Store(t.Context(), mcpAdmin, annsNotes, api.Tokens{RefreshToken: "from-a-backend"})
	assert.ErrorContains(t, err, "issuer and client_id")

	r.config = Config{MCP: r.double.URL, Issuer: r.double.Issuer, ClientID: oauthmcp.ClientID, ClientSecret: oauthmcp.ClientSecret}
	pinned := r.replica("first")
	require.NoError(t, pinned.comeBack(pinned.answer()))
	row, err := r.record.Connection(t.Context(), annsNotes)
	require.NoError(t, err)
	got, err := open[tokens](r.keys, annsNotes, row.Sealed)
	require.NoError(t, err)
	_, err = pinned.Store(t.Context(), mcpAdmin, annsNotes, api.Tokens{AccessToken: got.Access, RefreshToken: got.Refresh})
	require.NoError(t, err)
	assert.NoError(t, pinned.renew())
}
