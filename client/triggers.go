package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// Triggers yields those in force, by name.
func (c *Client) Triggers(ctx context.Context) iter.Seq2[api.Trigger, error] {
	return pages[api.Trigger](ctx, c, route("triggers"))
}

// Fire runs a trigger by hand.
func (c *Client) Fire(ctx context.Context, trigger string, fire api.Fire, options ...Option) (api.Fired, error) {
	return do[api.Fired](ctx, c, http.MethodPost, route("triggers", trigger, "runs"), fire, options...)
}
