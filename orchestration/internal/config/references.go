package config

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// documents are agents, the policies, totals and playbooks, as JSON.
type documents map[definition.Ref]json.RawMessage

// inForce returns the definitions in force, both compiled and as they are stored.
func (a Applier) inForce(ctx context.Context) (definition.Set, documents, error) {
	set, err := a.Catalog.InForce(ctx, a.Record.Reader)
	stored := documents{}
	for _, kind := range []definition.Kind{definition.KindAgent, definition.KindPolicy, definition.KindTotal, definition.KindPlaybook, definition.KindTrigger} {
		for version := range set.All(kind) {
			if err == nil {
				stored[definition.Ref{Kind: kind, Name: version.Name}], err = a.Record.Definition(ctx, version.Ref)
			}
		}
	}
	return set, stored, err
}

// without leaves one object out.
func (d documents) without(kind definition.Kind, name string) documents {
	rest := maps.Clone(d)
	delete(rest, definition.Ref{Kind: kind, Name: name})
	return rest
}

// named returns the documents of one kind.
func (d documents) named(kind definition.Kind) map[string]json.RawMessage {
	byName := map[string]json.RawMessage{}
	for ref, content := range d {
		if ref.Kind == kind {
			byName[ref.Name] = content
		}
	}
	return byName
}

// asFile gives the documents the shape of a file for apply.
func (d documents) asFile() map[string]any {
	playbooks := d.named(definition.KindPlaybook)
	var sorted []json.RawMessage
	for _, name := range slices.Sorted(maps.Keys(playbooks)) {
		sorted = append(sorted, playbooks[name])
	}
	return map[string]any{
		"agents": d.named(definition.KindAgent), "policies": d.named(definition.KindPolicy)[definition.PolicyName],
		"totals": d.named(definition.KindTotal), "playbooks": sorted, "triggers": d.named(definition.KindTrigger),
	}
}

// known returns what names can refer to: the registered tools, the documents, and the keys.
func (a Applier) known(ctx context.Context, tools definition.Set, stored documents) references.Known {
	known := references.Known{Definitions: references.From(stored.asFile()), Tools: map[string]func() *schema.Schema{}}
	for i, p := range known.Playbooks {
		known.Playbooks[i].At = configfile.Path{"playbooks", p.Name}
	}
	known.Auth = references.From(map[string]any{"auth": a.File.Auth, "slack": map[string]any{"users": a.File.Slack.People()}}).Auth
	known.Auth.Keys = append(known.Auth.Keys, a.storedVoters(ctx)...)
	for version := range tools.All(definition.KindTool) {
		known.Tools[version.Name] = func() *schema.Schema {
			tool, _ := version.Tool()
			return tool.Schema
		}
	}
	known.Effect = func(name string) contracts.Effect {
		tool, _ := tools.Tool(name)
		return tool.Effect
	}
	known.Callback = func(name string) *contracts.Callback {
		// This is asked of every tool, so it compiles none.
		var tool contracts.Tool
		_ = json.Unmarshal(tools.Find(definition.KindTool, name).Source, &tool) // it was checked when it was stored
		return tool.Callback
	}
	// Before the first worker, every name of a tool would be reported. No call can run yet either.
	known.SomeTools = len(known.Tools) == 0
	return known
}

const noToolsYet = "no worker has registered a tool yet, so the names of tools and arguments are checked when one does"

// checkReferences notes the mismatches in a file for apply, and returns what refuses no file: those that it would cause elsewhere.
func checkReferences(source *configfile.File, file references.Definitions, before references.Known) (notes []string) {
	after := before
	after.Definitions = before.With(file)
	own := after.Check(file)
	for _, m := range own {
		switch {
		case m.Advisory:
			notes = append(notes, source.Remark(m.At, "%s", m))
		case m.Rule != references.UnknownCall || m.At[0] == "policies": // playbookTools refuses a step's in any file
			source.Warnf(m.At, "%s", m)
		}
	}
	for _, m := range after.CheckNesting(file) {
		source.Faultf(m.At, "%s", m)
	}
	if len(after.Totals) > max(policy.MaxTotals, len(before.Totals), len(file.Totals)) {
		source.Faultf(configfile.Path{"totals"}, "with those in force there would be %d, and the limit is %d; remove some first", len(after.Totals), policy.MaxTotals)
	}
	if len(after.Triggers) > max(trigger.Max, len(before.Triggers), len(file.Triggers)) {
		source.Faultf(configfile.Path{"triggers"}, "with those in force there would be %d, and the limit is %d; remove some first", len(after.Triggers), trigger.Max)
	}
	if after.SomeTools && (file.Agents != nil || file.Policies != nil || file.Totals != nil) {
		notes = append(notes, noToolsYet)
	}
	return append(notes, caused(before, after, own)...)
}

// caused returns the mismatches that a change brings about, except those that are told already.
func caused(before, after references.Known, told []references.Mismatch) (warnings []string) {
	old := map[string]bool{}
	for _, m := range slices.Concat(told, before.Check(before.Definitions)) {
		old[m.Problem] = true
	}
	for _, m := range after.Check(after.Definitions) {
		if !old[m.Problem] {
			warnings = append(warnings, "after this, "+m.String())
		}
	}
	return warnings
}
