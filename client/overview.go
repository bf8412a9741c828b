package client

import (
	"context"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// OverviewFilter says what an overview covers.
type OverviewFilter struct {
	// Period is day, which is the default, week or month.
	Period string
	// Agent leaves out the tasks of all others.
	Agent string
}

// Overview returns the tasks, waits, errors, approval times and cost of a period, over time and by agent.
func (c *Client) Overview(ctx context.Context, of OverviewFilter) (api.Overview, error) {
	return do[api.Overview](ctx, c, http.MethodGet, route("overview"), nil, query("period", of.Period), query("agent", of.Agent))
}
