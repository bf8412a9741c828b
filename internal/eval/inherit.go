package eval

import (
	"cmp"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// inherit fills in from the suite. A case's results for a tool replace all of the suite's for that tool.
func (c *Case) inherit(from setting) {
	c.Agent, c.Instructions = cmp.Or(c.Agent, from.Agent), cmp.Or(c.Instructions, from.Instructions)
	c.User, c.Tenant, c.TimeZone = cmp.Or(c.User, from.User), cmp.Or(c.Tenant, from.Tenant), cmp.Or(c.TimeZone, from.TimeZone)
	c.MaxRounds, c.StopAtCalls = cmp.Or(c.MaxRounds, from.MaxRounds), cmp.Or(c.StopAtCalls, from.StopAtCalls)
	c.Context, c.Run, c.suitePeople = orElse(c.Context, from.Context), orElse(c.Run, from.Run), from.People
	c.Sandbox = cmp.Or(c.Sandbox, from.Sandbox)
	own := c.Totals
	c.Totals = map[string]api.Value{}
	maps.Copy(c.Totals, from.Totals)
	maps.Copy(c.Totals, own)
	c.Results = overlay(c.Results, from.Results, func(r api.CannedResult) string { return r.Tool })
	c.Tools = overlay(c.Tools, from.Tools, func(t api.InlineTool) string { return t.Name })
}

func orElse[S ~[]E, E any](own, inherited S) S {
	if own == nil {
		return inherited
	}
	return own
}

func overlay[T any](own, inherited []T, key func(T) string) []T {
	return append(own, slices.DeleteFunc(slices.Clone(inherited), func(item T) bool {
		return slices.ContainsFunc(own, func(other T) bool { return key(other) == key(item) })
	})...)
}
