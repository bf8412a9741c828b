package cli

import (
	"context"
	"os"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

type exportCommand struct {
	User string `arg:"" help:"The end user."`

	tenantFlag `embed:""`
}

func (e *exportCommand) Run(ctx context.Context, g *globals) error {
	connections, err := g.client().ExportConnections(ctx, e.User)
	if err != nil {
		return err
	}
	tokens, err := g.client().ExportUserTokens(ctx, e.User)
	if err != nil {
		return err
	}
	if len(connections)+len(tokens) > 0 {
		say(os.Stdout, "%s", jsonx.Must(struct {
			Connections []api.Connection  `json:"connections,omitempty"`
			Tokens      []api.MintedToken `json:"user_tokens,omitempty"`
		}{connections, tokens}))
	}
	return printLines(g.client().Export(ctx, e.User))
}

// eraseCommand reads no variables: CALLYARD_USER is set for other reasons.
type eraseCommand struct {
	Task string `xor:"what" required:"" env:"-" help:"One task."`
	User string `xor:"what" required:"" env:"-" help:"Every task and connection of this end user."`

	tenantFlag `embed:""`
}

func (e *eraseCommand) Run(ctx context.Context, g *globals) (err error) {
	erased := api.Erasure{Tasks: 1}
	if e.User != "" {
		erased, err = g.client().EraseUser(ctx, e.User)
	} else {
		var task api.Task
		task, err = g.client().Erase(ctx, e.Task)
		erased.Pending = task.ErasurePending
	}
	if err != nil || g.JSON {
		return printFetched(erased, err)
	}
	say(os.Stdout, "tasks erased: %d", erased.Tasks)
	if erased.Connections > 0 {
		say(os.Stdout, "connections removed: %d", erased.Connections)
	}
	if erased.Pending {
		say(os.Stdout, "pending: another program is reading the SQLite file, or the bucket of the files does not answer, so erased bytes are still stored")
		say(os.Stdout, "They go as soon as they can. Run this command again to check.")
	}
	return nil
}
