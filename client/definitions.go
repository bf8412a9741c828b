package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

func items[T any](list api.List[T], err error) ([]T, error) { return list.Items, err }

type definitions = api.List[api.Definition]

// Apply stores a file's agents, policies and playbooks as new versions: all of them, or none.
func (c *Client) Apply(ctx context.Context, file api.Apply) ([]api.Definition, error) {
	return items(do[definitions](ctx, c, http.MethodPost, route("definitions"), file))
}

// Definitions yields the agents, policies and playbooks in force.
func (c *Client) Definitions(ctx context.Context) iter.Seq2[api.Definition, error] {
	return pages[api.Definition](ctx, c, route("definitions"))
}

// Versions yields who applied which version of an agent, policy or playbook, newest first.
func (c *Client) Versions(ctx context.Context, kind, name string) iter.Seq2[api.Definition, error] {
	return pages[api.Definition](ctx, c, route("definitions", kind, name))
}

// Restore puts an earlier version in force again.
func (c *Client) Restore(ctx context.Context, kind, name string, version int) ([]api.Definition, error) {
	return items(do[definitions](ctx, c, http.MethodPost, route("definitions", kind, name, "restore"), api.Restore{Version: version}))
}

// Remove takes an applied object out of force.
func (c *Client) Remove(ctx context.Context, kind, name string) ([]api.Definition, error) {
	return items(do[definitions](ctx, c, http.MethodDelete, route("definitions", kind, name), nil))
}
