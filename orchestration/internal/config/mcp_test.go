package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/orchestration/internal/config"
)

func TestMCPScopesNeedAnIssuerAndFitInAHeader(t *testing.T) {
	const oidc = "oidc: {issuer: 'https://login.example.com', audience: a}, "
	for auth, says := range map[string]string{
		"mcp: {scopes: [openid]}":                "needs auth.oidc",
		oidc + "mcp: {scopes: [openid profile]}": "must be one scope",
		oidc + `mcp: {scopes: ['a"b']}`:          "must be one scope",
	} {
		_, err := config.Load(programs.WriteFile(t, "callyard.yaml", "auth: {"+auth+"}"))
		assert.ErrorContains(t, err, says)
	}
}
