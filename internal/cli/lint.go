package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/lint"
	"callyard.dev/callyard/internal/text"
)

type lintCommand struct {
	Files    []string `arg:"" optional:"" help:"The orchestrator's file, workers' files, and what worker --list prints. With none, the server is checked."`
	MaxTools int      `default:"20" help:"How many tools one agent may have (${default})."`
}

func (lintCommand) Help() string {
	return "Examples:\n\n  callyard lint\n  callyard lint callyard.yaml tools.yaml\n  worker --config tools.yaml --list | callyard lint callyard.yaml /dev/stdin"
}

func (l *lintCommand) Run(ctx context.Context, g *globals) error {
	if l.MaxTools < 1 {
		return errors.New("--max-tools must be at least 1")
	}
	catalog, err := l.catalog(ctx, g.client())
	if err != nil {
		return err
	}
	if catalog.Partial {
		say(os.Stderr, "These files do not hold every tool, so patterns are not checked. Give what `worker --list` prints in place of a worker's file.")
	}
	findings := catalog.Check(l.MaxTools)
	if g.JSON {
		err = printJSON(findings)
	} else {
		printFindings(findings)
	}
	if err == nil && len(findings) > 0 {
		err = fmt.Errorf("findings: %d", len(findings))
	}
	return err
}

func (l *lintCommand) catalog(ctx context.Context, c *client.Client) (catalog lint.Catalog, err error) {
	if len(l.Files) > 0 {
		return lint.Read(l.Files...)
	}
	for tool, err := range c.Tools(ctx) {
		if err != nil {
			return catalog, err
		}
		catalog.Tools = append(catalog.Tools, lint.Tool{Tool: tool.Tool})
	}
	for agent, err := range c.Agents(ctx) {
		if err != nil {
			return catalog, err
		}
		catalog.Agents = append(catalog.Agents, lint.Agent{Name: agent.Name, Tools: agent.Tools, Pinned: agent.PinnedTools, Description: agent.Description})
	}
	return catalog, addWarnings(ctx, c, &catalog)
}

func addWarnings(ctx context.Context, c *client.Client, catalog *lint.Catalog) error {
	warnings, err := collect(c.Warnings(ctx), 0)
	if errors.Is(err, contracts.Forbidden) || errors.Is(err, contracts.NotFound) {
		say(os.Stderr, "Policies, bindings and keys are not checked: %v", err)
		catalog.CheckAgentsHere()
		return nil
	}
	if len(catalog.Tools) == 0 {
		catalog.CheckAgentsHere() // the server waits for its first tool before it says that one is missing
	}
	for _, w := range warnings {
		if w.File == "" && w.Path != "" {
			w.Problem = w.Path + ": " + w.Problem
		}
		catalog.Warnings = append(catalog.Warnings,
			lint.Finding{Rule: w.Rule, Place: lint.Place{File: w.File, Line: w.Line}, Agent: w.Agent, Problem: w.Problem, Mend: w.Mend})
	}
	return err
}

func printFindings(findings []lint.Finding) {
	if len(findings) == 0 {
		say(os.Stdout, "No findings.")
	}
	for _, finding := range findings {
		place := ""
		if finding.File != "" {
			place = fmt.Sprintf("%s:%d: ", finding.File, finding.Line)
		}
		say(os.Stdout, "%s (%s)", text.Line(place+finding.Problem), finding.Rule)
		if finding.Mend != "" {
			say(os.Stdout, "    %s", text.Line(finding.Mend))
		}
	}
}
