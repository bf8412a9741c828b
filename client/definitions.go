package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

func items[T any](list api.List[T], err error) ([]T, error) { return list.Items, err }

func withoutWarnings(applied api.Applied, err error) ([]api.Definition, error) {
	return applied.Items, err
}

// ApplyFile stores a file's agents, policies, totals, playbooks and triggers as new versions: all of them, or none.
func (c *Client) ApplyFile(ctx context.Context, file api.Apply) (api.Applied, error) {
	return do[api.Applied](ctx, c, http.MethodPost, route("definitions"), file)
}

// Apply is [Client.ApplyFile] without the warnings.
func (c *Client) Apply(ctx context.Context, file api.Apply) ([]api.Definition, error) {
	return withoutWarnings(c.ApplyFile(ctx, file))
}

// Definitions yields the agents, policies, totals, playbooks and triggers in force.
func (c *Client) Definitions(ctx context.Context) iter.Seq2[api.Definition, error] {
	return pages[api.Definition](ctx, c, route("definitions"))
}

// Versions yields who applied which version of an agent, policy, total, playbook or trigger, newest first.
func (c *Client) Versions(ctx context.Context, kind, name string) iter.Seq2[api.Definition, error] {
	return pages[api.Definition](ctx, c, route("definitions", kind, name))
}

// RestoreVersion puts an earlier version in force again.
func (c *Client) RestoreVersion(ctx context.Context, kind, name string, restore api.Restore) (api.Applied, error) {
	return do[api.Applied](ctx, c, http.MethodPost, route("definitions", kind, name, "restore"), restore)
}

// Restore is [Client.RestoreVersion] without the warnings.
func (c *Client) Restore(ctx context.Context, kind, name string, version int) ([]api.Definition, error) {
	return withoutWarnings(c.RestoreVersion(ctx, kind, name, api.Restore{Version: version}))
}

// RemoveDefinition takes an applied object out of force. A dry run only says what that would change.
func (c *Client) RemoveDefinition(ctx context.Context, kind, name string, dryRun bool) (api.Applied, error) {
	var options []Option
	if dryRun {
		options = append(options, query("dry_run", "true"))
	}
	return do[api.Applied](ctx, c, http.MethodDelete, route("definitions", kind, name), nil, options...)
}

// Remove is [Client.RemoveDefinition] without the warnings.
func (c *Client) Remove(ctx context.Context, kind, name string) ([]api.Definition, error) {
	return withoutWarnings(c.RemoveDefinition(ctx, kind, name, false))
}

// TryPlaybook goes through a playbook's draft with the results that are given. No tool runs, and nothing is stored.
func (c *Client) TryPlaybook(ctx context.Context, trial api.NewTrial) (api.Trial, error) {
	return do[api.Trial](ctx, c, http.MethodPost, route("playbook-trials"), trial)
}

// Warnings yields what is amiss with the definitions in force, such as a rule for a tool that no worker has registered.
func (c *Client) Warnings(ctx context.Context) iter.Seq2[api.Warning, error] {
	return pages[api.Warning](ctx, c, route("warnings"))
}
