package cli

import (
	"context"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// totalsCommand has --per for the key, since --key is the API's.
type totalsCommand struct {
	Name  string `arg:"" optional:"" help:"Only this total."`
	Per   string `env:"-" placeholder:"KEY" help:"Only this key, such as one user."`
	Limit int    `env:"-" default:"1000" help:"At most this many rows; 0 for all."`

	tenantFlag `embed:""`
}

func (totalsCommand) Help() string {
	return "  callyard totals\n  callyard totals refunded --per c_17"
}

func (t *totalsCommand) Run(ctx context.Context, g *globals) error {
	totals := g.client().Totals(ctx, client.TotalFilter{Name: t.Name, Key: t.Per})
	tenantOf := func(total api.Total) string { return total.Tenant }
	return printWithTenants(g, totals, t.Limit, "TOTAL\tPER\tVALUE", tenantOf, func(total api.Total) []any {
		key, value := total.Key, string(total.Value)
		if total.Forgotten {
			key = "(forgotten)"
		} else if key == "" {
			key = "-"
		}
		if total.Counting {
			value += " (still counting)"
		}
		return []any{total.Name, key, value}
	})
}
