package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// Pause keeps matching calls from starting. Once it has returned, that holds on every replica.
// With both lists nil, it pauses everything.
func (c *Client) Pause(ctx context.Context, pause api.NewPause, options ...Option) (api.Paused, error) {
	return do[api.Paused](ctx, c, http.MethodPost, route("pauses"), pause, options...)
}

// Pauses yields those that hold, oldest first.
func (c *Client) Pauses(ctx context.Context) iter.Seq2[api.Pause, error] {
	return pages[api.Pause](ctx, c, route("pauses"))
}

// Resume ends a pause, and returns it. The reason is for the audit trail, and may be empty.
func (c *Client) Resume(ctx context.Context, pause, reason string) (api.Pause, error) {
	return do[api.Pause](ctx, c, http.MethodDelete, route("pauses", pause), nil, query("reason", reason))
}
