package client

import (
	"context"
	"iter"

	"callyard.dev/callyard/contracts/api"
)

// ToolVersions yields the definitions that workers have registered for a tool, newest first.
func (c *Client) ToolVersions(ctx context.Context, tool string) iter.Seq2[api.ToolVersion, error] {
	return pages[api.ToolVersion](ctx, c, route("tools", tool, "versions"))
}

// ToolWorkers yields the workers that serve a tool.
func (c *Client) ToolWorkers(ctx context.Context, tool string) iter.Seq2[api.ToolWorker, error] {
	return pages[api.ToolWorker](ctx, c, route("tools", tool, "workers"))
}

// ToolFailures yields a tool's failed attempts in the tasks that the caller may read, the newest task's first.
func (c *Client) ToolFailures(ctx context.Context, tool string) iter.Seq2[api.ToolFailure, error] {
	return pages[api.ToolFailure](ctx, c, route("tools", tool, "failures"))
}
