package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATenantThatIsLeftEmptyDoesNotStandForAll(t *testing.T) {
	const oidc = "auth: {oidc: {issuer: 'https://login.example.com', audience: a, "
	for content, want := range map[string]string{
		`auth: {keys: [{name: a, key: k, roles: [admin], tenant: ""}]}`:      "auth.keys[0].tenant: is empty",
		"auth:\n  keys:\n    - name: a\n      key: k\n      tenant:\n":       "auth.keys[0].tenant: is empty",
		`auth: {keys: [{name: a, key: k, roles: [admin], tenant: "acme "}]}`: "no space at either end",
		`webhooks: [{url: "https://example.com", tenant: ""}]`:               "webhooks[0].tenant: is empty",
		oidc + `tenant_claim: ""}}`:                                          "tenant_claim: is empty",
		oidc + `all_tenants: [staff]}}`:                                      "needs tenant_claim",
	} {
		_, err := load(t, content)
		assert.ErrorContains(t, err, want)
	}
}
