package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// StoreTokens keeps tokens that the backend has got for a user by itself. The calls that wait for them go on.
func (c *Client) StoreTokens(ctx context.Context, user, connection string, tokens api.Tokens) (api.Connection, error) {
	return do[api.Connection](ctx, c, http.MethodPut, route("users", user, "connections", connection), tokens)
}

// ConnectionFilter selects connections. An empty field selects all.
type ConnectionFilter struct{ User, Name string }

// Connections yields the accounts that users have connected, oldest first.
func (c *Client) Connections(ctx context.Context, by ConnectionFilter) iter.Seq2[api.Connection, error] {
	return pages[api.Connection](ctx, c, route("connections"), query("user", by.User), query("name", by.Name))
}

// RevokeConnection removes a user's tokens.
func (c *Client) RevokeConnection(ctx context.Context, user, connection string) (api.Revocation, error) {
	return do[api.Revocation](ctx, c, http.MethodDelete, route("users", user, "connections", connection), nil)
}

// ConnectionLink returns where a user connects an account, ahead of any task.
func (c *Client) ConnectionLink(ctx context.Context, user, connection string) (api.ConnectionLink, error) {
	return do[api.ConnectionLink](ctx, c, http.MethodPost, route("users", user, "connections", connection, "link"), nil)
}

// CompleteConsent is for the page at a connection's return_url. The user must come from the backend's own session.
func (c *Client) CompleteConsent(ctx context.Context, consent api.Consent) (api.Connection, error) {
	return do[api.Connection](ctx, c, http.MethodPost, route("consents"), consent)
}

// ExportConnections returns the part of an end user's export that [Client.Export] leaves out.
func (c *Client) ExportConnections(ctx context.Context, user string) ([]api.Connection, error) {
	first, err := do[struct{ Connections []api.Connection }](ctx, c, http.MethodGet, route("users", user, "export"), nil, query("limit", "1"))
	return first.Connections, err
}

// ConnectionKeys yields the keys that encrypt users' tokens, and how much still needs each.
func (c *Client) ConnectionKeys(ctx context.Context) iter.Seq2[api.ConnectionKey, error] {
	return pages[api.ConnectionKey](ctx, c, route("connection-keys"))
}
