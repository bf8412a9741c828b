package config

import (
	"context"
	"log/slog"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// fileWarning is the rule of a warning that a file's own checks give.
const fileWarning = "file_warning"

// Warnings returns all that is amiss with the orchestrator's file and with the definitions in force.
func (a Applier) Warnings(ctx context.Context) ([]api.Warning, error) {
	warnings, err := a.warningsInForce(ctx)
	for _, warning := range a.File.warnings {
		warnings = append(warnings, api.Warning{Rule: fileWarning, Problem: warning})
	}
	return warnings, err
}

// warningsInForce are those that depend on what is registered and applied.
func (a Applier) warningsInForce(ctx context.Context) (warnings []api.Warning, err error) {
	set, stored, err := a.inForce(ctx)
	if err != nil {
		return nil, err
	}
	known, file := a.known(ctx, set, stored), references.From(a.File)
	for _, m := range append(known.Check(known.Definitions), known.CheckPolls()...) {
		warning := api.Warning{Rule: m.Rule, Path: m.At.String(), Problem: m.Problem, Mend: m.Mend}
		if inFile(m.At, known.Definitions, file) {
			warning.File, warning.Line = a.File.name, a.File.source.Line(m.At)
		}
		if m.At[0] == "agents" {
			warning.Agent, _ = m.At[1].(string)
		}
		warnings = append(warnings, warning)
	}
	return append(warnings, a.checkAgain(stored, set)...), nil
}

// inFile reports whether the object at a path is as the orchestrator's file has it, so that the file's lines are its own.
func inFile(at configfile.Path, inForce, file references.Definitions) bool {
	switch at[0] {
	case "agents":
		name, _ := at[1].(string)
		return reflect.DeepEqual(inForce.Agents[name], file.Agents[name])
	case "totals":
		name, _ := at[1].(string)
		return reflect.DeepEqual(inForce.Totals[name], file.Totals[name])
	case "policies":
		return reflect.DeepEqual(inForce.Policies, file.Policies)
	}
	return at[0] == "auth"
}

var placeInStored = regexp.MustCompile(`^:\d+: `)

// checkAgain gives the warnings that apply would give today for the stored definitions, except those that the orchestrator's file had.
func (a Applier) checkAgain(stored documents, inForce definition.Set) (warnings []api.Warning) {
	var d Definitions
	source, err := configfile.Decode("", string(jsonx.Must(stored.asFile())), &d, configfile.Verbatim)
	if err != nil {
		return []api.Warning{{Rule: fileWarning, Problem: "the definitions in force cannot be checked as one file: " + err.Error()}}
	}
	c := checker{source, a.File.Models}
	d.check(c)
	a.File.Slack.checkRules(source, d.Policies)
	d.warnAgainstTools(source, playbook.Playbook{}, inForce)
	var indexesAndNames []string
	for i, p := range d.Playbooks {
		c.playbookTools(configfile.Path{"playbooks", i}, p, inForce)
		indexesAndNames = append(indexesAndNames, configfile.Path{"playbooks", i}.String(), "playbooks."+p.Name)
	}
	byName := strings.NewReplacer(indexesAndNames...)
	for _, warning := range source.Warnings() {
		path, problem, _ := strings.Cut(placeInStored.ReplaceAllString(warning, ""), ": ")
		if !slices.ContainsFunc(a.File.warnings, func(said string) bool { return strings.HasSuffix(said, problem) }) {
			warnings = append(warnings, api.Warning{Rule: fileWarning, Path: byName.Replace(path), Problem: problem})
		}
	}
	return warnings
}

// Watcher logs each warning about the definitions in force when it arises, whatever replica, worker or person caused it.
// It is for one goroutine.
type Watcher struct {
	Applier
	// seen is the generation at the last look, and checked the one whose warnings are logged.
	seen, checked string
	logged        []api.Warning
}

// Watch logs the warnings as they stand, and returns what logs later ones.
func (a Applier) Watch(ctx context.Context) (w *Watcher, err error) {
	w = &Watcher{Applier: a}
	if w.seen, err = a.Record.Generation(ctx); err != nil {
		return nil, err
	}
	set, err := a.Catalog.InForce(ctx, a.Record.Reader)
	if err != nil {
		return nil, err
	}
	if len(set.Names(definition.KindTool)) == 0 && len(a.File.Objects()) > 0 {
		slog.InfoContext(ctx, noToolsYet)
	}
	return w, w.Look(ctx)
}

// Look checks again once the definitions have changed and then stayed the same from one look to the next.
// A worker registers its tools one by one, and the rest are not missing meanwhile.
func (w *Watcher) Look(ctx context.Context) error {
	generation, err := w.Record.Generation(ctx)
	settled := generation == w.seen
	if w.seen = generation; err != nil || !settled || generation == w.checked {
		return err
	}
	warnings, err := w.warningsInForce(ctx)
	if err != nil {
		return err
	}
	for _, warning := range missingFrom(w.logged, warnings) {
		slog.WarnContext(ctx, warning.String(), "rule", warning.Rule)
	}
	for _, warning := range missingFrom(warnings, w.logged) {
		slog.InfoContext(ctx, "a warning no longer holds", "path", warning.Path, "was", warning.Problem)
	}
	w.checked, w.logged = generation, warnings
	return nil
}

func missingFrom(these, others []api.Warning) []api.Warning {
	has := map[[2]string]bool{}
	for _, warning := range these {
		has[[2]string{warning.Path, warning.Problem}] = true
	}
	return slices.DeleteFunc(slices.Clone(others), func(warning api.Warning) bool { return has[[2]string{warning.Path, warning.Problem}] })
}
