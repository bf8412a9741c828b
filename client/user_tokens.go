package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// CreateUserToken mints a short-lived token for one end user's browser. It reaches that user's chats with one agent, and nothing else.
func (c *Client) CreateUserToken(ctx context.Context, token api.NewUserToken) (api.UserToken, error) {
	return do[api.UserToken](ctx, c, http.MethodPost, route("user-tokens"), token)
}

// UserTokens yields what is kept of one end user's tokens or, with no user named, of everyone's, newest first.
func (c *Client) UserTokens(ctx context.Context, user string) iter.Seq2[api.MintedToken, error] {
	return pages[api.MintedToken](ctx, c, route("user-tokens"), query("user", user))
}

// RevokeUserToken ends the token with that id. Once it has returned, no replica lets a new request in with it.
func (c *Client) RevokeUserToken(ctx context.Context, id string) (api.MintedToken, error) {
	return do[api.MintedToken](ctx, c, http.MethodDelete, route("user-tokens", id), nil)
}

// ExportUserTokens returns the part of an end user's export that is about their tokens.
func (c *Client) ExportUserTokens(ctx context.Context, user string) ([]api.MintedToken, error) {
	first, err := do[struct {
		Tokens []api.MintedToken `json:"user_tokens"`
	}](ctx, c, http.MethodGet, route("users", user, "export"), nil, query("limit", "1"))
	return first.Tokens, err
}
