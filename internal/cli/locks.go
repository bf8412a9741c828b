package cli

import (
	"context"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

type locksCommand struct {
	Awaited bool `env:"-" help:"Only the locks for which a call waits."`
	Limit   int  `env:"-" default:"1000" help:"At most this many rows; 0 for all."`

	tenantFlag `embed:""`
}

func (locksCommand) Help() string { return "  callyard locks\n  callyard locks --awaited --json" }

func (l *locksCommand) Run(ctx context.Context, g *globals) error {
	locks := g.client().Locks(ctx, client.LockFilter{Awaited: l.Awaited})
	tenantOf := func(lock api.Lock) string { return lock.Tenant }
	return printWithTenants(g, locks, l.Limit, "LOCK\tHELD BY\tOF TASK\tWAITING\tNEXT TASK", tenantOf, func(lock api.Lock) []any {
		next := "-"
		if len(lock.Next) > 0 {
			next = lock.Next[0].Task
		}
		return []any{lock.Value, lock.Holder.Tool, lock.Holder.Task, lock.Waiting, next}
	})
}
