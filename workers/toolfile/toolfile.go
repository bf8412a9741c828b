// Package toolfile is the worker program, which serves the tools that a file describes.
package toolfile

import (
	"context"
	"os"

	"callyard.dev/callyard/internal/program"
	"callyard.dev/callyard/workers/internal/engine"
)

// Main runs the worker with the process's arguments, and exits.
func Main() {
	// A grammar of its own, so that serving needs no command and neither's help shows the other's flags.
	if len(os.Args) > 1 && os.Args[1] == "login" {
		os.Args = os.Args[1:]
		program.Main("worker login", "Signs the worker in to an MCP server, with a browser.", &login{})
	}
	program.Main("worker", `Serves the tools in a file to Callyard. To sign in to an MCP server, see "worker login --help".`, &arguments{})
}

type arguments struct {
	Config       string `placeholder:"FILE" required:"" help:"The worker's file."`
	engine.Flags `embed:""`
}

func (c *arguments) Run(ctx context.Context) error {
	tools, sources, err := load(ctx, c.Config)
	if err != nil {
		return err
	}
	return c.Execute(ctx, "callyard-worker", tools, sources...)
}
