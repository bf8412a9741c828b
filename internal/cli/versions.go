package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

type versionsCommand struct {
	Kind     string `arg:"" optional:"" help:"agent, policy, total, playbook or trigger. Without it, all that is in force is listed."`
	Name     string `arg:"" optional:"" default:"policies" help:"The object's name."`
	Source   bool   `env:"-" xor:"show" help:"Print the latest text, with its comments, as a file for apply."`
	Diff     bool   `env:"-" xor:"show" help:"Print what each revision has changed."`
	Revision int    `env:"-" placeholder:"N" help:"Only this revision."`
}

func (versionsCommand) Help() string {
	return "  callyard versions policy --diff\n  callyard versions playbook onboard --source > onboard.yaml"
}

func (v *versionsCommand) Run(ctx context.Context, g *globals) error {
	versions := g.client().Definitions(ctx)
	if v.Kind != "" {
		versions = g.client().Versions(ctx, v.Kind, v.Name)
	} else if v.Source || v.Diff || v.Revision != 0 {
		return errors.New("--source, --diff and --revision need a kind and a name, such as: callyard versions agent support --diff")
	}
	all, err := collect(versions, 0)
	if err != nil {
		return err
	}
	if v.Revision != 0 {
		if all = slices.DeleteFunc(all, func(d api.Definition) bool { return d.Revision != v.Revision }); len(all) == 0 {
			return fmt.Errorf("the %s %q has no revision %d", v.Kind, v.Name, v.Revision)
		}
	}
	switch {
	case v.Source && !g.JSON:
		return printSource(all)
	case v.Diff && !g.JSON:
		printDifferences(all)
		return nil
	}
	return printTable(g, all, "KIND\tNAME\tVERSION\tFROM\tBY\tTIME\tREVISION\tNOTE", func(d api.Definition) []any {
		return []any{d.Kind, d.Name, d.Version, d.Owner, d.By, d.Time.Local().Format(time.DateTime), d.Revision, noteOn(d)}
	})
}

func noteOn(d api.Definition) string {
	switch {
	case d.Version == 0:
		return "removed"
	case d.Restored:
		return "restored"
	case d.TextOnly:
		return "text only"
	}
	return ""
}

func printSource(versions []api.Definition) error {
	at := slices.IndexFunc(versions, func(d api.Definition) bool { return d.Source != "" })
	if at < 0 {
		return errors.New("there is no source: that revision is a removal, or the server is of an earlier release")
	}
	_, err := os.Stdout.WriteString(text.Block(versions[at].Source))
	return err
}

func printDifferences(versions []api.Definition) {
	for _, d := range versions {
		about := []string{fmt.Sprintf("revision %d: version %d", d.Revision, d.Version), noteOn(d), d.By, d.Time.Local().Format(time.DateTime)}
		say(os.Stdout, "%s", text.Line(strings.Join(slices.DeleteFunc(about, func(part string) bool { return part == "" }), ", ")))
		printIndented(d.Difference)
	}
}
