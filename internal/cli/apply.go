package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

type applyCommand struct {
	File   string `arg:"" help:"Agents, policies and playbooks, or one playbook; YAML or JSON."`
	DryRun bool   `help:"Check, and store nothing."`
}

func (a *applyCommand) Run(ctx context.Context, g *globals) error {
	content, err := configfile.Read(a.File)
	if err != nil {
		return err
	}
	if content == "" {
		return fmt.Errorf("%s is empty", a.File)
	}
	// Only the variables that the file names leave this machine.
	variables := map[string]string{}
	_, _ = configfile.From(func(name string) (string, bool) {
		if value, set := os.LookupEnv(name); set {
			variables[name] = value
		}
		return "", true
	})(content)
	applied, err := g.client().Apply(ctx, api.Apply{Name: a.File, Content: content, Variables: variables, DryRun: a.DryRun})
	if err = printApplied(g, applied, err); err == nil && a.DryRun {
		say(os.Stderr, "This was a dry run: nothing is stored.")
	}
	return err
}

func printApplied(g *globals, applied []api.Definition, err error) error {
	if err != nil || g.JSON {
		return printFetched(applied, err)
	}
	for _, d := range applied {
		switch {
		case d.Unchanged:
			say(os.Stdout, "%s %s: unchanged at version %d", d.Kind, d.Name, d.Version)
		case d.Version == 0:
			say(os.Stdout, "%s %s: removed", d.Kind, d.Name)
		default:
			say(os.Stdout, "%s %s: version %d", d.Kind, d.Name, d.Version)
		}
	}
	return nil
}

type versionsCommand struct {
	Kind string `arg:"" optional:"" help:"agent, policy or playbook. Without it, all that is in force is listed."`
	Name string `arg:"" optional:"" default:"policies" help:"The object's name."`
}

func (v *versionsCommand) Run(ctx context.Context, g *globals) error {
	versions := g.client().Definitions(ctx)
	if v.Kind != "" {
		versions = g.client().Versions(ctx, v.Kind, v.Name)
	}
	return printList(g, versions, 0, "KIND\tNAME\tVERSION\tFROM\tBY\tTIME", func(d api.Definition) []any {
		return []any{d.Kind, d.Name, d.Version, d.Owner, d.By, d.Time.Local().Format(time.DateTime)}
	})
}

// object names an agent, the policies or a playbook.
type object struct {
	Kind string `arg:"" enum:"agent,policy,playbook" help:"agent, policy or playbook."`
	Name string `arg:"" help:"The object's name. The policies are one object, named policies."`
}

type restoreCommand struct {
	object  `embed:""`
	Version int `arg:"" help:"The version to put in force."`
}

func (r *restoreCommand) Run(ctx context.Context, g *globals) error {
	applied, err := g.client().Restore(ctx, r.Kind, r.Name, r.Version)
	return printApplied(g, applied, err)
}

type removeCommand struct {
	object `embed:""`
}

func (r *removeCommand) Run(ctx context.Context, g *globals) error {
	applied, err := g.client().Remove(ctx, r.Kind, r.Name)
	return printApplied(g, applied, err)
}
