package cli

import (
	"context"
	"os"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type toolsCommand struct {
	List     listToolsCommand    `cmd:"" default:"withargs" help:"List the tools, with their workers and backlog (default)."`
	Show     showToolCommand     `cmd:"" help:"Show a tool and its parameters."`
	Versions toolVersionsCommand `cmd:"" help:"List a tool's versions, with what differs."`
	Workers  toolWorkersCommand  `cmd:"" help:"List the workers that serve a tool."`
	Failures toolFailuresCommand `cmd:"" help:"List a tool's latest failed attempts."`
	Retire   retireToolCommand   `cmd:"" help:"Stop offering a tool that no worker serves any more."`
}

type listToolsCommand struct{}

func (listToolsCommand) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().Tools(ctx), 0, "NAME\tEFFECT\tWORKERS\tQUEUED\tRUNNING\tDESCRIPTION", func(tool api.Tool) []any {
		about := text.Clip(preview(tool.Description), 70)
		if tool.Connection != "" {
			about = "[connection " + tool.Connection + "] " + about
		}
		if tool.Playbook { // Callyard runs it, so it needs no worker and has no queue
			return []any{tool.Name, tool.Effect, "-", "-", "-", "[playbook] " + about}
		}
		return []any{tool.Name, tool.Effect, tool.Workers, tool.Queued, tool.Running, about}
	})
}

type retireToolCommand struct {
	Name string `arg:"" help:"The tool's name."`
}

func (retireToolCommand) Help() string {
	return `Its calls that wait for approval or for a worker end as not run. A worker that registers the tool brings it back.

    callyard tools retire old_refund`
}

func (r *retireToolCommand) Run(ctx context.Context, g *globals) error {
	retired, err := g.client().RetireTool(ctx, r.Name)
	if err != nil || g.JSON {
		return printFetched(retired, err)
	}
	say(os.Stdout, "%s is retired. Tasks whose calls to it were ended: %d", retired.Tool, retired.Tasks)
	return nil
}
