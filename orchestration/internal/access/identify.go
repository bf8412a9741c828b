package access

import (
	"context"
	"crypto/sha256"
	"strings"

	"callyard.dev/callyard/contracts"
)

// Config is the auth entry of the orchestrator's file.
type Config struct {
	Keys []Key `json:"keys"`
	OIDC *OIDC `json:"oidc"`
	// Operators are the roles whose holders may pause and resume calls, and read and cancel every task.
	Operators []string `json:"operators"`
	MCP       MCP      `json:"mcp"`
	// Temporal has the roles of whoever signals a workflow.
	Temporal struct {
		Roles []string `json:"roles"`
	} `json:"temporal"`
}

// Key is an API key and whom it stands for.
type Key struct {
	Principal
	Key string `json:"key"`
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
	// keys holds digests, so that the time a look-up takes says nothing about a key.
	keys   map[[sha256.Size]byte]Principal
	issuer issuer
	names  Names
}

// NewAuthenticator does not yet contact an OIDC issuer, so keys work while that is down.
func NewAuthenticator(config Config, names Names) *Authenticator {
	a := &Authenticator{Config: config, keys: map[[sha256.Size]byte]Principal{}, names: names}
	for _, key := range config.Keys {
		a.keys[sha256.Sum256([]byte(key.Key))] = key.Principal
	}
	return a
}

// Holder returns whom an API key stands for.
func (a *Authenticator) Holder(key string) (_ Principal, known bool) {
	principal, known := a.keys[sha256.Sum256([]byte(key))]
	return principal, known
}

// Identify returns the holder of an API key or an OIDC token.
func (a *Authenticator) Identify(ctx context.Context, credential string) (Principal, error) {
	if a.Open() {
		return Principal{Name: "dev", Roles: []string{Admin}, everyRole: true}, nil
	}
	if principal, known := a.Holder(credential); known {
		return a.Complete(ctx, principal)
	}
	if a.OIDC != nil && strings.Count(credential, ".") == 2 {
		principal, _, err := a.VerifyToken(ctx, credential, a.OIDC.Audience)
		return principal, err
	}
	return Principal{}, contracts.Errorf(contracts.Unauthenticated, "send a valid key or token as Authorization: Bearer KEY")
}

// IdentifyRequest is Identify for the value of an Authorization header.
func (a *Authenticator) IdentifyRequest(ctx context.Context, authorization string) (Principal, error) {
	scheme, credential, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		credential = ""
	}
	return a.Identify(ctx, credential)
}
