package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// Account names one user's connection. Tenant is the caller's unless it is set.
type Account struct{ Tenant, User, Name string }

// StoreTokens keeps tokens that the backend has got by itself. The calls that wait for them go on.
func (c *Client) StoreTokens(ctx context.Context, to Account, tokens api.Tokens) (api.Connection, error) {
	return do[api.Connection](ctx, c, http.MethodPut, route("users", to.User, "connections", to.Name), tokens, query("tenant", to.Tenant))
}

// Connections yields the accounts that users have connected, oldest first. An empty field selects all.
func (c *Client) Connections(ctx context.Context, only Account) iter.Seq2[api.Connection, error] {
	return pages[api.Connection](ctx, c, route("connections"), query("tenant", only.Tenant), query("user", only.User), query("name", only.Name))
}

// RevokeConnection removes a user's tokens.
func (c *Client) RevokeConnection(ctx context.Context, of Account) (api.Revocation, error) {
	return do[api.Revocation](ctx, c, http.MethodDelete, route("users", of.User, "connections", of.Name), nil, query("tenant", of.Tenant))
}

// ConnectionLink returns where a user connects an account, ahead of any task.
func (c *Client) ConnectionLink(ctx context.Context, to Account) (api.ConnectionLink, error) {
	return do[api.ConnectionLink](ctx, c, http.MethodPost, route("users", to.User, "connections", to.Name, "link"), nil, query("tenant", to.Tenant))
}

// CompleteConsent is for the page at a connection's return_url. The user must come from the backend's own session.
func (c *Client) CompleteConsent(ctx context.Context, consent api.Consent) (api.Connection, error) {
	return do[api.Connection](ctx, c, http.MethodPost, route("consents"), consent)
}

// ConnectionKeys yields the keys that encrypt users' tokens, and how much still needs each.
func (c *Client) ConnectionKeys(ctx context.Context) iter.Seq2[api.ConnectionKey, error] {
	return pages[api.ConnectionKey](ctx, c, route("connection-keys"))
}
