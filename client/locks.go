package client

import (
	"context"
	"iter"
	"strconv"

	"callyard.dev/callyard/contracts/api"
)

// LockFilter selects locks. Its zero value selects all.
type LockFilter struct {
	// Awaited leaves out those for which no call waits.
	Awaited bool
}

// Locks yields the locks that calls have, and who waits for each.
func (c *Client) Locks(ctx context.Context, by LockFilter) iter.Seq2[api.Lock, error] {
	return pages[api.Lock](ctx, c, route("locks"), query("awaited", strconv.FormatBool(by.Awaited)))
}
