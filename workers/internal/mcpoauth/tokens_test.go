package mcpoauth

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/workers/internal/secrets"
)

func resolved(t *testing.T, c Config, address string) *Config {
	target, err := url.Parse(address)
	require.NoError(t, err)
	config, err := c.Resolve(target, t.TempDir())
	require.NoError(t, err)
	return config
}

func login(t *testing.T, c *Config) error {
	return c.Login(t.Context(), 0, strings.NewReader(""), oauthmcp.Browser(t))
}

func loggedIn(t *testing.T, c Config) (*oauthmcp.Server, *Config) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	c.TokenFile = "secrets/tokens.json"
	config := resolved(t, c, double.URL)
	require.NoError(t, login(t, config))
	return double, config
}

func access(t *testing.T, tokens *Tokens) string {
	token, err := tokens.Access(t.Context())
	assert.NoError(t, err)
	return token
}

func TestWorkersThatShareAFileRefreshOnce(t *testing.T) {
	double, config := loggedIn(t, Config{})
	for round := range 3 {
		old := access(t, config.Tokens(secrets.Set{}))
		var workers sync.WaitGroup
		for range 6 {
			workers.Go(func() {
				tokens := config.Tokens(secrets.Set{})
				tokens.Refused(old)
				fresh := access(t, tokens)
				assert.NotEqual(t, old, fresh)
				assert.Equal(t, "[secret]", tokens.Secrets().Hide(fresh))
			})
		}
		workers.Wait()
		assert.Equal(t, round+1, double.Count("refresh_token"))
	}
	info, err := os.Stat(config.TokenFile)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestATokenIsRenewedBeforeItEnds(t *testing.T) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	tokens := resolved(t, Config{ClientID: oauthmcp.ClientID, ClientSecret: oauthmcp.ClientSecret + "\n"}, double.URL).Tokens(secrets.Set{})
	double.TokensLast(5)
	first := access(t, tokens)
	double.TokensLast(3600)
	second := access(t, tokens)
	assert.NotEqual(t, first, second)
	assert.Equal(t, second, access(t, tokens))
	assert.Equal(t, "[secret] [secret]", tokens.Secrets().Hide(first+" "+oauthmcp.ClientSecret))
}

func TestARunningWorkerFollowsTheFile(t *testing.T) {
	double, config := loggedIn(t, Config{})
	tokens := config.Tokens(secrets.Set{})
	tokens.Refused(access(t, tokens))
	double.Revoke()
	_, err := tokens.Access(t.Context())
	require.ErrorContains(t, err, `the sign-in has ended (invalid_grant); run "worker login`)

	require.NoError(t, login(t, config))
	access(t, tokens)

	require.NoError(t, os.Remove(config.TokenFile))
	_, err = tokens.Access(t.Context())
	require.ErrorContains(t, err, "nobody has signed in")
}

func TestATokenFileServesOnlyWhatItWasMadeFor(t *testing.T) {
	registered := Config{ClientID: oauthmcp.ClientID, ClientSecret: oauthmcp.ClientSecret}
	double, config := loggedIn(t, registered)
	content, err := os.ReadFile(config.TokenFile)
	require.NoError(t, err)
	assert.NotContains(t, string(content), oauthmcp.ClientSecret)
	tokens := config.Tokens(secrets.Set{})
	tokens.Refused(access(t, tokens))
	access(t, tokens)
	assert.Zero(t, double.Count("register"))

	for want, other := range map[string]*Config{
		"another server": resolved(t, Config{TokenFile: config.TokenFile}, double.Issuer),
		"another client": resolved(t, Config{TokenFile: config.TokenFile, ClientID: "other"}, double.URL),
		"another issuer": resolved(t, Config{TokenFile: config.TokenFile, Issuer: double.URL}, double.URL),
	} {
		_, err := other.Tokens(secrets.Set{}).Access(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestAServerWithoutClientCredentialsAsksForALogin(t *testing.T) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	double.ChangeMetadata(map[string]any{"grant_types_supported": []string{"authorization_code"}})
	_, err := resolved(t, Config{ClientID: "id", ClientSecret: "secret"}, double.URL).Tokens(secrets.Set{}).Access(t.Context())
	assert.ErrorContains(t, err, `add token_file to oauth; run "worker login`)
}
