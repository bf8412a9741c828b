package mcpoauth

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/workers/internal/secrets"
)

func TestAnAddressCanBePastedAndNoOtherAnswerCounts(t *testing.T) {
	double := oauthmcp.Start(t, http.NotFoundHandler())
	config := resolved(t, Config{TokenFile: "tokens.json"}, double.URL)
	in, typed := io.Pipe()
	defer typed.Close()
	require.NoError(t, config.Login(t.Context(), 0, in, oauthmcp.OnConsentURL(t, func(address string) {
		last := double.Consent(address)
		forged := strings.Replace(last.String(), "state=", "state=x", 1)
		response, err := http.Get(forged)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.Equal(t, http.StatusBadRequest, response.StatusCode)
		fmt.Fprintf(typed, "\n%s\n%s\n %s \r\n", forged, address, last)
	})))
	access(t, config.Tokens(secrets.Set{}))
}

func TestALoginThatFailsLosesNothing(t *testing.T) {
	double, config := loggedIn(t, Config{})
	before := access(t, config.Tokens(secrets.Set{}))
	double.SignsIn("")
	require.ErrorContains(t, login(t, config), "access_denied")
	double.ChangeMetadata(map[string]any{"registration_endpoint": ""})
	require.ErrorContains(t, login(t, config), "Register one with the redirect URL http://127.0.0.1:")
	assert.Equal(t, before, access(t, config.Tokens(secrets.Set{})))

	require.NoError(t, os.WriteFile(config.TokenFile, []byte("mcp: []"), 0o600))
	require.ErrorContains(t, login(t, config), "is not a token file of this server")
}
