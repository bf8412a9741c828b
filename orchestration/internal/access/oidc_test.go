package access

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
	mock "callyard.dev/callyard/internal/testbed/issuer"
)

type claims = mock.Claims

func believing(idp *mock.Issuer, config OIDC) *Authenticator {
	config.Issuer, config.Audience = idp.URL, mock.Audience
	return NewAuthenticator(Config{OIDC: &config, Keys: []Key{{Principal: Principal{Name: "bot"}, Key: "a.b.c"}}}, noNames{})
}

// noNames is a test double for the record, which remembers nothing.
type noNames struct{}

func (noNames) NoteName(context.Context, string, string) error    { return nil }
func (noNames) NamesOf(context.Context, string) ([]string, error) { return nil, nil }

func TestTokensThatAreRefused(t *testing.T) {
	idp := mock.Start(t)
	auth := believing(idp, OIDC{})
	valid := strings.Split(idp.Token(nil), ".")
	asAdmin := strings.Split(idp.Token(claims{"roles": Admin}), ".")[1]
	for name, token := range map[string]string{
		"another audience":  idp.Token(claims{"aud": "billing"}),
		"no audience":       idp.Token(claims{"aud": nil}),
		"another issuer":    idp.Token(claims{"iss": idp.URL + "/other"}),
		"another's key":     mock.Start(t).Token(claims{"iss": idp.URL}),
		"altered claims":    valid[0] + "." + asAdmin + "." + valid[2],
		"no signature":      base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + asAdmin + ".",
		"expired":           idp.Token(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":         idp.Token(claims{"exp": nil}),
		"not yet valid":     idp.Token(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"no name":           idp.Token(claims{"sub": nil}),
		"Temporal's name":   idp.Token(claims{"sub": Temporal}),
		"a name of 2 lines": idp.Token(claims{"sub": "dana\nroot"}),
		"no token":          "x.y.z",
	} {
		_, err := auth.IdentifyRequest(t.Context(), "Bearer "+token)
		assert.ErrorIs(t, err, contracts.Unauthenticated, name)
	}
	_, err := auth.IdentifyRequest(t.Context(), "bearer "+idp.Token(claims{"aud": []string{"billing", mock.Audience}}))
	assert.NoError(t, err)
}

func TestRolesComeFromAClaim(t *testing.T) {
	idp := mock.Start(t)
	both := []string{Approver, "finance"}
	for name, c := range map[string]struct {
		config OIDC
		claims claims
		want   []string
	}{
		"a list":  {OIDC{}, claims{"roles": both}, both},
		"words":   {OIDC{RolesClaim: "scope"}, claims{"scope": "approver finance", "roles": Admin}, both},
		"a path":  {OIDC{RolesClaim: "realm_access.roles"}, claims{"realm_access": claims{"roles": both}}, both},
		"a URL":   {OIDC{RolesClaim: "https://shop.example/roles"}, claims{"https://shop.example/roles": both}, both},
		"missing": {OIDC{RolesClaim: "sub.roles"}, nil, nil},
		"a path through a name with dots": {
			OIDC{RolesClaim: "resource_access.shop.example.roles"}, claims{"resource_access": claims{"shop.example": claims{"roles": both}}}, both,
		},
		"translated": {OIDC{Roles: map[string][]string{"treasury": both}}, claims{"roles": []string{"treasury", Admin}}, both},
	} {
		principal, err := believing(idp, c.config).Identify(t.Context(), idp.Token(c.claims))
		require.NoError(t, err, name)
		assert.Equal(t, Principal{Name: "dana", Roles: c.want, Hints: []string{"dana"}}, principal, name)
	}
}

func TestTheNameClaimAndTheGrant(t *testing.T) {
	idp := mock.Start(t)
	grant := Grant{Agents: policy.Patterns{"support"}}
	auth := believing(idp, OIDC{NameClaim: "email", Grant: grant})
	principal, err := auth.Identify(t.Context(), idp.Token(claims{"email": "dana@shop.example", "email_verified": true}))
	require.NoError(t, err)
	assert.Equal(t, Principal{Name: "dana@shop.example", Grant: grant, Hints: []string{"dana"}}, principal)
	for _, unverified := range []any{false, "false"} {
		_, err = auth.Identify(t.Context(), idp.Token(claims{"email": "dana@shop.example", "email_verified": unverified}))
		assert.ErrorIs(t, err, contracts.Unauthenticated)
	}
}

func TestAnIssuerThatIsDownIsNotABadToken(t *testing.T) {
	for _, path := range []string{"/.well-known/openid-configuration", "/keys"} {
		idp := mock.Start(t)
		auth := believing(idp, OIDC{})
		idp.Break(path)
		_, err := auth.Identify(t.Context(), idp.Token(nil))
		require.ErrorIs(t, err, contracts.Unavailable, path)
		assert.NotContains(t, err.Error(), "inner host")
		_, err = auth.Identify(t.Context(), "a.b.c")
		assert.NoError(t, err, "a key works meanwhile")

		idp.Break("")
		assert.Eventually(t, func() bool { // the library forgets a failed fetch just after it has answered
			_, err := auth.Identify(t.Context(), idp.Token(nil))
			return err == nil
		}, time.Minute, time.Millisecond, path)
	}
}

func TestANewSigningKeyIsFetched(t *testing.T) {
	idp := mock.Start(t)
	auth := believing(idp, OIDC{})
	for range 2 {
		assert.Eventually(t, func() bool {
			_, err := auth.Identify(t.Context(), idp.Token(nil))
			return err == nil
		}, time.Minute, time.Millisecond)
		idp.Rotate()
	}
}
