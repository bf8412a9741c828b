package connection

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
)

const maxUserBytes = 1024

// accountFor returns the account that a principal means, if they may manage it.
func accountFor(by access.Principal, named Account) (_ Account, err error) {
	if named.User == "" || len(named.User) > maxUserBytes || !record.Storable(named.User+named.Name) {
		return named, contracts.Errorf(contracts.Invalid, "the user and the connection must be named in UTF-8, with no NUL")
	}
	named.Tenant, err = by.TenantFor(named.Tenant)
	return named, cmp.Or(by.MayManageConnections(), err)
}

// Store takes tokens that a backend has got by itself, in place of any that the account has.
func (s *Service) Store(ctx context.Context, by access.Principal, to Account, given api.Tokens) (api.Connection, error) {
	to, err := accountFor(by, to)
	config, unknown := s.config(to.Name)
	if err = cmp.Or(err, unknown); err != nil {
		return api.Connection{}, err
	}
	t, expires := tokens{Access: strings.TrimSpace(given.AccessToken), Refresh: strings.TrimSpace(given.RefreshToken)}, given.ExpiresAt
	if given.ExpiresIn > 0 {
		expires = record.Now().Add(time.Duration(given.ExpiresIn) * time.Second)
	}
	switch unfit := checkToken(t.Access); {
	case unfit != nil:
		err = contracts.Errorf(contracts.Invalid, "access_token %v", unfit)
	case len(t.Refresh) > maxTokenBytes:
		err = contracts.Errorf(contracts.Invalid, "refresh_token has over %d bytes", maxTokenBytes)
	case t == tokens{}:
		err = contracts.Errorf(contracts.Invalid, "give access_token, refresh_token or both")
	case given.ExpiresIn > 0 && !given.ExpiresAt.IsZero():
		err = contracts.Errorf(contracts.Invalid, "give expires_in or expires_at, and not both")
	case t.Refresh != "" && !config.refreshes():
		err = contracts.Errorf(contracts.Invalid, "the connection %s has no token_url, nor mcp with issuer and client_id, so it cannot use a refresh_token; leave that out", to.Name)
	case t.Refresh == "" && !expires.IsZero() && !expires.After(record.Now()):
		err = contracts.Errorf(contracts.Invalid, "the access token has expired, and there is no refresh_token")
	}
	if err != nil {
		return api.Connection{}, err
	}
	stored, err := s.connect(ctx, to, t, expires, record.Cause{Via: "api", By: by.Name}, nil)
	return stored.Connection, err
}

// List returns the connections that a principal may see. An empty field selects all.
func (s *Service) List(ctx context.Context, by access.Principal, only Account, page record.Page) (_ api.List[api.Connection], err error) {
	if only.Tenant, err = by.TenantFor(only.Tenant); err == nil && by.Reach(access.Audit) == access.None {
		err = by.MayManageConnections()
	}
	if err != nil {
		return api.List[api.Connection]{}, err
	}
	return s.record.Connections(ctx, only, page)
}

// Revoke removes an account's tokens, whatever the provider says. It also serves for a connection that has left the file.
func (s *Service) Revoke(ctx context.Context, by access.Principal, of Account) (api.Revocation, error) {
	of, err := accountFor(by, of)
	if err != nil {
		return api.Revocation{}, err
	}
	was, err := s.record.Revoke(ctx, of, record.Cause{Via: "api", By: by.Name})
	if err != nil {
		return api.Revocation{}, err
	} else if was.ID == "" {
		return api.Revocation{}, contracts.Errorf(contracts.NotFound, "%q has not connected %q", text.Clip(of.User, 100), text.Clip(of.Name, 100))
	}
	revoked := api.Revocation{Connection: api.Connection{
		ID: was.ID, Name: was.Name, User: was.User, Tenant: was.Tenant, Status: api.ConnectionRevoked, ConnectedAt: was.ConnectedAt,
	}}
	if revoked.RevokedAtProvider, err = s.revokeAtProvider(ctx, was); err != nil {
		revoked.ProviderFault = err.Error()
	}
	return revoked, nil
}

// revokeAtProvider goes on if its caller hangs up, since the tokens are stored nowhere any more.
func (s *Service) revokeAtProvider(ctx context.Context, was record.Connection) (revoked bool, err error) {
	if _, known := s.configs[was.Name]; !known || was.Status != api.ConnectionActive {
		return false, nil
	}
	ctx = context.WithoutCancel(ctx)
	p, err := s.provider(ctx, was.Name)
	if err == nil && p.revokeURL == "" {
		return false, nil
	}
	stored, unopened := open[tokens](s.keys, was.Account(), was.Sealed)
	if err = cmp.Or(err, unopened); err == nil && !p.gave(stored) {
		err = errors.New("the tokens may be those of another authorization server")
	} else if err == nil {
		err = p.revoke(ctx, stored)
	}
	if err != nil {
		slog.WarnContext(ctx, "a token has been removed, but is not void at its provider", "connection", was.Name, "id", was.ID, "error", err)
	}
	return err == nil, err
}

// EraseUser removes all that is stored of a user's connections, and returns how many there were.
func (s *Service) EraseUser(ctx context.Context, user, by string) (erased int, _ error) {
	accounts, err := s.record.AccountsOf(ctx, user)
	for _, account := range accounts {
		was, err := s.record.EraseAccount(ctx, account, by)
		if err != nil {
			return erased, err
		}
		if _, _ = s.revokeAtProvider(ctx, was); was.ID != "" { // a failure there has been logged, and must not hold up an erasure
			erased++
		}
	}
	return erased, err
}
