package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
)

const (
	issuerTimeout = 10 * time.Second
	// keysNotFetched is all that tells an outage from a bad signature: go-oidc has no type for it.
	keysNotFetched = "failed to verify signature: fetching keys"
)

// OIDC says whose tokens are believed.
type OIDC struct {
	Issuer   string `json:"issuer"`
	Audience string `json:"audience"`
	// The claims may be paths, such as realm_access.roles.
	NameClaim  string `json:"name_claim"`
	RolesClaim string `json:"roles_claim"`
	// TenantClaim, if set, is required of every token. AllTenants are its values that stand for no tenant, and so reach all.
	TenantClaim string   `json:"tenant_claim,omitempty"`
	AllTenants  []string `json:"all_tenants,omitempty"`
	// Roles, if set, translates the claim's values, such as groups, into roles. Other values then count for nothing.
	Roles map[string][]string `json:"roles"`
	Grant

	// These are for signing in to the console.
	ClientID     string   `json:"client_id"`
	ClientSecret string   `json:"client_secret"`
	Scopes       []string `json:"scopes"`
}

type issuer struct {
	discovering singleflight.Group
	provider    atomic.Pointer[oidc.Provider]
}

// Provider returns the issuer's description, which is fetched at first use.
func (a *Authenticator) Provider(ctx context.Context) (*oidc.Provider, error) {
	if known := a.issuer.provider.Load(); known != nil {
		return known, nil
	}
	_, err, _ := a.issuer.discovering.Do("", func() (any, error) {
		found, err := oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Timeout: issuerTimeout}), a.OIDC.Issuer)
		if err == nil {
			a.issuer.provider.Store(found)
		}
		return nil, err
	})
	if err != nil {
		return nil, issuerFailed(ctx, err)
	}
	return a.issuer.provider.Load(), nil
}

// issuerFailed keeps the cause from the caller, who is not yet authenticated.
func issuerFailed(ctx context.Context, cause error) error {
	slog.WarnContext(ctx, "the OIDC issuer could not be read", "error", cause)
	return contracts.Errorf(contracts.Unavailable, "the OIDC issuer does not answer as it should; see the orchestrator's log")
}

// VerifyToken checks a token's signature, issuer, audience and expiry, and returns whom it stands for.
func (a *Authenticator) VerifyToken(ctx context.Context, raw, audience string) (Principal, *oidc.IDToken, error) {
	provider, err := a.Provider(ctx)
	if err != nil {
		return Principal{}, nil, err
	}
	var claims map[string]any
	token, err := provider.Verifier(&oidc.Config{SkipClientIDCheck: true}).Verify(ctx, raw)
	if err == nil {
		err = checkAudience(token, append([]string{audience}, audiencesOf(ctx)...))
	}
	if err == nil {
		err = token.Claims(&claims)
	} else if strings.HasPrefix(err.Error(), keysNotFetched) {
		return Principal{}, nil, issuerFailed(ctx, err)
	}
	if err != nil {
		refusal := contracts.Errorf(contracts.Unauthenticated, "the token is not valid: %v", err)
		if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
			return Principal{}, nil, expiredToken{refusal}
		}
		return Principal{}, nil, refusal
	}
	principal, err := a.OIDC.principal(claims)
	if err == nil {
		principal, err = a.linkName(ctx, principal, claims)
	}
	return principal, token, err
}

func checkAudience(token *oidc.IDToken, accepted []string) error {
	if slices.ContainsFunc(accepted, func(audience string) bool { return audience != "" && slices.Contains(token.Audience, audience) }) {
		return nil
	}
	return fmt.Errorf("its audience is %q, and not one of %q", token.Audience, accepted)
}

func (o *OIDC) principal(claims map[string]any) (Principal, error) {
	nameClaim := cmp.Or(o.NameClaim, "sub")
	name, _ := claim(claims, nameClaim).(string)
	if name == "" || name == Temporal || name != text.Line(name) || nameClaim == "email" && fmt.Sprint(claims["email_verified"]) == "false" {
		return Principal{}, contracts.Errorf(contracts.Unauthenticated, "the token's claim %s is missing, unverified or no usable name", nameClaim)
	}
	tenant, err := o.tenantOf(claims)
	if err != nil {
		return Principal{}, err
	}
	var values []string
	switch claimed := claim(claims, cmp.Or(o.RolesClaim, "roles")).(type) {
	case string:
		values = strings.Fields(claimed)
	case []any:
		for _, value := range claimed {
			values = append(values, fmt.Sprint(value))
		}
	}
	principal := Principal{Name: name, Tenant: tenant, Roles: values, Grant: o.Grant}
	if o.Roles != nil {
		principal.Roles = nil
		for _, value := range values {
			principal.Roles = append(principal.Roles, o.Roles[value]...)
		}
	}
	return principal, nil
}

// claim follows a path. Any of its names may have dots of its own, as URLs and client ids do.
func claim(claims map[string]any, path string) any {
	if value, ok := claims[path]; ok {
		return value
	}
	for i, c := range path {
		if inner, ok := claims[path[:i]].(map[string]any); ok && c == '.' {
			if value := claim(inner, path[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}
