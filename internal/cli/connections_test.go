package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

func TestTokensAreReadAsPeopleSaveThem(t *testing.T) {
	for input, want := range map[string]api.Tokens{
		"abc":           {AccessToken: "abc"},
		"\uFEFFabc\r\n": {AccessToken: "abc"},
		"\uFEFF{\r\n\"access_token\": \"a\", \"refresh_token\": \"r\", \"expires_in\": 60, \"token_type\": \"Bearer\"}\r\n": {AccessToken: "a", RefreshToken: "r", ExpiresIn: 60},
	} {
		got, err := readTokens(strings.NewReader(input))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, input := range []string{"\n", `{"access_token": "SECRET"`, `{"expires_at": "SECRET"}`} {
		_, err := readTokens(strings.NewReader(input))
		require.ErrorContains(t, err, "the standard input is")
		assert.NotContains(t, err.Error(), "SECRET")
	}
}
