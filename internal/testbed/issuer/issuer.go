// Package issuer is a test double for an OIDC provider, on loopback.
package issuer

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"callyard.dev/callyard/internal/jsonx"
)

// The audience of its tokens, and the one client that need not register.
const (
	Audience     = "callyard"
	ClientID     = "console"
	ClientSecret = "console-secret"
)

// Claims are laid over those of a valid token. A nil value removes one.
type Claims = map[string]any

// Issuer signs tokens, and signs in whoever asks as one person.
type Issuer struct {
	URL string

	t      testing.TB
	mu     sync.Mutex
	key    jose.JSONWebKey
	person Claims
	broken string
	grants map[string]url.Values
	// registered has the redirect URIs of each client that has registered itself.
	registered map[string][]string
}

// Start runs an issuer until the test ends.
func Start(t testing.TB) *Issuer {
	i := &Issuer{t: t, grants: map[string]url.Values{}, registered: map[string][]string{}}
	i.Rotate()
	server := httptest.NewServer(http.HandlerFunc(i.serve))
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Rotate replaces the signing key.
func (i *Issuer) Rotate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(i.t, err)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.key = jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256)}
}

// SignsIn sets the claims of whoever signs in from now on. With nil, everyone is refused.
func (i *Issuer) SignsIn(person Claims) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.person = person
}

// Break makes one path fail, and mends the one before.
func (i *Issuer) Break(path string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.broken = path
}

// Token returns a bearer token for dana that lasts an hour, unless the claims say otherwise.
func (i *Issuer) Token(claims Claims) string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.sign(claims)
}

func (i *Issuer) sign(layers ...Claims) string {
	claims := Claims{"iss": i.URL, "aud": Audience, "sub": "dana", "exp": time.Now().Add(time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(claims, layer)
	}
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key}, nil)
	require.NoError(i.t, err)
	signed, err := signer.Sign(jsonx.Must(claims))
	require.NoError(i.t, err)
	token, err := signed.CompactSerialize()
	require.NoError(i.t, err)
	return token
}

func (i *Issuer) serve(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case i.broken:
		http.Error(w, "the inner host is down", http.StatusBadGateway)
	case "/.well-known/openid-configuration":
		_ = json.NewEncoder(w).Encode(Claims{
			"issuer": i.URL, "jwks_uri": i.URL + "/keys", "authorization_endpoint": i.URL + "/authorize",
			"token_endpoint": i.URL + "/token", "id_token_signing_alg_values_supported": []string{i.key.Algorithm},
			"registration_endpoint": i.URL + "/register", "response_types_supported": []string{"code"},
			"subject_types_supported": []string{"public"}, "code_challenge_methods_supported": []string{"S256"},
			"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "none"},
		})
	case "/keys":
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Public()}})
	case "/register":
		i.register(w, r)
	case "/authorize":
		i.authorize(w, r)
	case "/token":
		i.exchange(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	answer := url.Values{"state": {asked.Get("state")}}
	if i.person == nil {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		i.grants[answer.Get("code")] = asked
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// exchange takes a code once, and only with the client's secret and the PKCE verifier.
func (i *Issuer) exchange(w http.ResponseWriter, r *http.Request) {
	asked := i.grants[r.FormValue("code")]
	delete(i.grants, r.FormValue("code"))
	if _, registered := i.registered[asked.Get("client_id")]; registered {
		i.grantResource(w, r, asked)
		return
	}
	id, secret, _ := r.BasicAuth()
	if id != ClientID || secret != ClientSecret || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(Claims{"error": "invalid_grant"})
		return
	}
	_ = json.NewEncoder(w).Encode(Claims{
		"access_token": "opaque", "token_type": "Bearer", "id_token": i.sign(Claims{"aud": ClientID, "nonce": asked.Get("nonce")}, i.person),
	})
}
