package cli

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type toolsCommand struct{}

func (toolsCommand) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().Tools(ctx), 0, "NAME\tEFFECT\tWORKERS\tQUEUED\tRUNNING\tDESCRIPTION", func(tool api.Tool) []any {
		return []any{tool.Name, tool.Effect, tool.Workers, tool.Queued, tool.Running, text.Clip(preview(tool.Description), 70)}
	})
}
