package client

import (
	"context"
	"iter"

	"callyard.dev/callyard/contracts/api"
)

// TotalFilter selects by a total's name, and by a key. An empty field selects all.
type TotalFilter struct{ Name, Key string }

// Totals yields where each total stands, for each key.
func (c *Client) Totals(ctx context.Context, by TotalFilter) iter.Seq2[api.Total, error] {
	return pages[api.Total](ctx, c, route("totals"), query("name", by.Name), query("key", by.Key))
}
