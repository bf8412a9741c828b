package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
)

type showToolCommand struct {
	Name string `arg:"" help:"The tool's name."`
}

func (s *showToolCommand) Run(ctx context.Context, g *globals) error {
	tool, err := g.client().Tool(ctx, s.Name)
	if err != nil || g.JSON {
		return printFetched(tool, err)
	}
	served := count(tool.Workers, "worker")
	if tool.Playbook {
		served = "a playbook"
	}
	say(os.Stdout, "%s: version %d, %s, %s\n%s", text.Line(tool.Name), tool.Version, tool.Effect, served, tool.Description)
	printParameters(schema.Outline(tool.Parameters).Members, "  ")
	return nil
}

func printParameters(parameters []schema.Parameter, margin string) {
	for _, p := range parameters {
		notes := []string{p.Type}
		if p.Required {
			notes = append(notes, "required")
		}
		line := p.Name + " (" + strings.Join(append(notes, p.Rules...), "; ") + ") " + strings.Join(strings.Fields(p.Description), " ")
		say(os.Stdout, "%s%s", margin, text.Line(strings.TrimSpace(line)))
		printParameters(p.Members, margin+"  ")
	}
}

type toolVersionsCommand struct {
	Name  string `arg:"" help:"The tool's name."`
	Limit int    `env:"-" default:"10" help:"How many to list (${default}), or 0 for all."`
}

func (t *toolVersionsCommand) Run(ctx context.Context, g *globals) error {
	versions, err := collect(g.client().ToolVersions(ctx, t.Name), t.Limit)
	if err != nil || g.JSON {
		return printFetched(versions, err)
	}
	if len(versions) == 0 {
		say(os.Stderr, "no worker has registered %s; `callyard versions` lists a playbook's versions", text.Line(t.Name))
	}
	for _, v := range versions {
		served := count(v.Workers, "worker")
		if v.InForce {
			served += ", in force"
		}
		say(os.Stdout, "version %d, registered on %s: %s", v.Version, v.CreatedAt.Local().Format(time.DateTime), served)
		if v.Difference != "" {
			say(os.Stdout, "%s", v.Difference)
		}
	}
	return nil
}

type toolWorkersCommand struct {
	Name string `arg:"" help:"The tool's name."`
}

func (t *toolWorkersCommand) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().ToolWorkers(ctx, t.Name), 0, "WORKER\tVERSION\tSEEN", func(worker api.ToolWorker) []any {
		return []any{worker.ID, worker.Version, worker.SeenAt.Local().Format(time.DateTime)}
	})
}

type toolFailuresCommand struct {
	Name  string `arg:"" help:"The tool's name."`
	Limit int    `env:"-" default:"20" help:"How many to list (${default}), or 0 for all."`

	tenantFlag `embed:""`
}

func (t *toolFailuresCommand) Run(ctx context.Context, g *globals) error {
	failures, tenantOf := g.client().ToolFailures(ctx, t.Name), func(f api.ToolFailure) string { return f.Tenant }
	return printWithTenants(g, failures, t.Limit, "TASK\tTIME\tATTEMPT\tOUTCOME\tERROR", tenantOf, func(f api.ToolFailure) []any {
		cause := f.Detail
		if f.Error != nil {
			cause = f.Error.Message + " " + cause
		}
		return []any{f.Task, f.Time.Local().Format(time.DateTime), f.Attempt, f.Outcome, cmp.Or(preview(cause), "-")}
	})
}
