package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// CreateKey returns a new API key with its secret, which cannot be read again.
func (c *Client) CreateKey(ctx context.Context, key api.NewKey) (api.CreatedKey, error) {
	return do[api.CreatedKey](ctx, c, http.MethodPost, route("keys"), key)
}

// Keys yields those of the orchestrator's file, and then the stored ones, oldest first.
func (c *Client) Keys(ctx context.Context) iter.Seq2[api.Key, error] {
	return pages[api.Key](ctx, c, route("keys"))
}

// ExpireKey sets when a key stops working. The zero time means never.
func (c *Client) ExpireKey(ctx context.Context, id string, at time.Time) (api.Key, error) {
	return do[api.Key](ctx, c, http.MethodPost, route("keys", id, "expiry"), api.KeyExpiry{ExpiresAt: at})
}

// RevokeKey ends a key. Once it has returned, no replica lets a new request in with it.
func (c *Client) RevokeKey(ctx context.Context, id string) (api.Key, error) {
	return do[api.Key](ctx, c, http.MethodDelete, route("keys", id), nil)
}
