package client

import (
	"cmp"
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// CancelTasks cancels the matching tasks and yields them, newest first. It works a page at a time, as the
// result is read: read it to its end. After an error, a repeat cancels the rest.
func (c *Client) CancelTasks(ctx context.Context, which api.CancelTasks) iter.Seq2[api.CancelledTask, error] {
	return eachOf(func(cursor string) (api.List[api.CancelledTask], error) {
		body := which
		body.Cursor = cmp.Or(cursor, which.Cursor)
		return do[api.List[api.CancelledTask]](ctx, c, http.MethodPost, route("cancellations"), body)
	})
}
