package client

import (
	"context"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// CreateUserToken mints a short-lived token for one end user's browser. It reaches that user's chats with one agent, and nothing else.
func (c *Client) CreateUserToken(ctx context.Context, token api.NewUserToken) (api.UserToken, error) {
	return do[api.UserToken](ctx, c, http.MethodPost, route("user-tokens"), token)
}
