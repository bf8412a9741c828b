package access

import (
	"context"
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"
)

// Config is the auth entry of the orchestrator's file.
type Config struct {
	Keys []Key `json:"keys"`
	OIDC *OIDC `json:"oidc"`
	// Operators are the roles whose holders may pause and resume calls, and read and cancel every task.
	Operators      []string `json:"operators"`
	MCP            MCP      `json:"mcp"`
	EndUsers       EndUsers `json:"end_users"`
	TrustedProxies []string `json:"trusted_proxies" doc:"The addresses or ranges whose X-Forwarded-For is believed."`
	// Temporal has the roles of whoever signals a workflow.
	Temporal struct {
		Roles []string `json:"roles"`
	} `json:"temporal"`
}

// RolesWithRights are those of which a key needs one.
func (c Config) RolesWithRights() []string {
	return slices.Concat(BuiltInRoles(), c.Operators, c.MCP.Users)
}

// Open reports whether there is no authentication, so that everyone is an admin.
func (c Config) Open() bool { return len(c.Keys) == 0 && c.OIDC == nil }

// Signaller is the principal of a decision that is sent straight to Temporal.
func (c Config) Signaller() Principal {
	if c.Temporal.Roles == nil {
		return Principal{Name: Temporal, Roles: []string{Approver}}
	}
	return Principal{Name: Temporal, Roles: c.Temporal.Roles}
}

// Authenticator says who holds a key or a token.
type Authenticator struct {
	Config
	Stored     StoredKeys
	UserTokens UserTokens
	// SlackUsers are the people who may vote in Slack, by its ids.
	SlackUsers map[string]SlackUser
	// Refused counts a credential that was wrong, or limited.
	Refused func(reason string)

	// keys holds digests, so that the time a look-up takes says nothing about a key.
	keys     map[[sha256.Size]byte]Key
	issuer   issuer
	names    Names
	proxies  []netip.Prefix
	failures failures
}

// NewAuthenticator does not yet contact an OIDC issuer, so keys work while that is down.
func NewAuthenticator(config Config, names Names) *Authenticator {
	a := &Authenticator{Config: config, Refused: func(string) {}, keys: map[[sha256.Size]byte]Key{}, names: names}
	for _, key := range config.Keys {
		a.keys[sha256.Sum256([]byte(key.Key))] = key
	}
	for _, written := range config.TrustedProxies {
		proxy, _ := ParseProxy(written) // the file has been checked
		a.proxies = append(a.proxies, proxy)
	}
	return a
}

// Identify returns the holder of an API key or an OIDC token. It refuses an end user's token, so no route takes one by accident.
func (a *Authenticator) Identify(ctx context.Context, credential string) (Principal, error) {
	if userToken.MatchString(credential) {
		return Principal{}, errNotForEndUsers
	}
	if a.Open() {
		return Principal{Name: "dev", Roles: []string{Admin}, everyRole: true}, nil
	}
	if a.isIssuers(credential) {
		return a.checkToken(ctx, credential)
	}
	key, err := a.CheckKey(ctx, credential)
	if err != nil {
		return Principal{}, err
	}
	if key.ID != "" || !key.ExpiresAt.IsZero() {
		go endWhenRefused(ctx, func() error {
			_, err := a.activeKey(ctx, credential)
			return err
		})
	}
	return a.Holder(ctx, key)
}

// IdentifyRequest is Identify for the value of an Authorization header.
func (a *Authenticator) IdentifyRequest(ctx context.Context, authorization string) (Principal, error) {
	return a.Identify(ctx, bearerOf(authorization))
}

func bearerOf(authorization string) string {
	if scheme, credential, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return credential
	}
	return ""
}

// isIssuers reports whether a credential is to be taken for an OIDC token.
func (a *Authenticator) isIssuers(credential string) bool {
	_, inFile := a.keys[sha256.Sum256([]byte(credential))]
	return !inFile && a.OIDC != nil && strings.Count(credential, ".") == 2
}
