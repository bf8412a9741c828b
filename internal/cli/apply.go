package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// change is what apply, restore and remove have in common.
type change struct {
	DryRun bool `help:"Check, show the difference, and store nothing."`
}

type basedOn struct {
	BasedOn *int `env:"-" placeholder:"REVISION" help:"Refuse the change unless this is still the definition's latest revision."`
}

type applyCommand struct {
	File    string `arg:"" help:"Agents, policies, totals, playbooks and triggers, or one playbook; YAML or JSON."`
	Try     string `env:"-" placeholder:"FILE" help:"Store nothing, and go through the playbook with the input and results in this file. No tool runs."`
	change  `embed:""`
	basedOn `embed:""`
}

func (a *applyCommand) Run(ctx context.Context, g *globals) error {
	content, err := configfile.Read(a.File)
	if err != nil {
		return err
	}
	if content == "" {
		return fmt.Errorf("%s is empty", a.File)
	}
	if a.Try != "" {
		return a.try(ctx, g, content)
	}
	applied, err := g.client().ApplyFile(ctx, api.Apply{Name: a.File, Content: content, Variables: variablesFor(content), DryRun: a.DryRun, BasedOn: a.BasedOn})
	return a.print(g, applied, err)
}

// variablesFor lets only the variables that the file's definitions name leave this machine.
// The orchestrator's own file also names secrets, in sections that are not applied. Those are sent empty.
func variablesFor(content string) map[string]string {
	variables, applied := map[string]string{}, content
	var sections map[string]json.RawMessage
	if _, err := configfile.Decode("", content, &sections, configfile.Verbatim); err == nil {
		for _, key := range []string{"models", "auth", "webhooks", "public_url", "limits", "retention"} {
			eachVariable(string(sections[key]), func(name string) { variables[name] = "" })
			delete(sections, key)
		}
		applied = string(jsonx.Must(sections))
	}
	eachVariable(applied, func(name string) {
		delete(variables, name)
		if value, set := os.LookupEnv(name); set {
			variables[name] = value
		}
	})
	return variables
}

func eachVariable(text string, visit func(name string)) {
	_, _ = configfile.From(func(name string) (string, bool) {
		visit(name)
		return "", true
	})(text)
}

func (c change) print(g *globals, applied api.Applied, err error) error {
	if err != nil {
		return err
	}
	if g.JSON {
		err = printJSON(applied.Items)
	} else {
		printChanges(applied.Items)
	}
	for _, warning := range applied.Warnings {
		say(os.Stderr, "warning: %s", text.Line(warning))
	}
	if c.DryRun {
		say(os.Stderr, "This was a dry run: nothing is stored.")
	}
	return err
}

func printChanges(applied []api.Definition) {
	for _, d := range applied {
		switch {
		case d.TextOnly:
			say(os.Stdout, "%s %s: unchanged at version %d, with new comments or layout", d.Kind, d.Name, d.Version)
		case d.Unchanged:
			say(os.Stdout, "%s %s: unchanged at version %d", d.Kind, d.Name, d.Version)
		case d.Version == 0:
			say(os.Stdout, "%s %s: removed", d.Kind, d.Name)
		case d.Previous == 0:
			say(os.Stdout, "%s %s: version %d", d.Kind, d.Name, d.Version)
		default:
			say(os.Stdout, "%s %s: version %d replaces all of version %d", d.Kind, d.Name, d.Version, d.Previous)
		}
		printIndented(d.Difference)
	}
}

func printIndented(lines string) {
	for line := range strings.Lines(text.Block(lines)) {
		say(os.Stdout, "  %s", strings.TrimSuffix(line, "\n"))
	}
}

// object names an agent, the policies, a total, a playbook or a trigger.
type object struct {
	Kind string `arg:"" enum:"agent,policy,playbook,total,trigger" help:"agent, policy, playbook, total or trigger."`
	Name string `arg:"" help:"The object's name. The policies are one object, named policies."`
}

type restoreCommand struct {
	object  `embed:""`
	Version int `arg:"" help:"The version to put in force."`
	change  `embed:""`
	basedOn `embed:""`
}

func (r *restoreCommand) Run(ctx context.Context, g *globals) error {
	applied, err := g.client().RestoreVersion(ctx, r.Kind, r.Name, api.Restore{Version: r.Version, DryRun: r.DryRun, BasedOn: r.BasedOn})
	return r.print(g, applied, err)
}

type removeCommand struct {
	object `embed:""`
	change `embed:""`
}

func (r *removeCommand) Run(ctx context.Context, g *globals) error {
	applied, err := g.client().RemoveDefinition(ctx, r.Kind, r.Name, r.DryRun)
	return r.print(g, applied, err)
}
