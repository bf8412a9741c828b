package config

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/catalog"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Applier changes agents, policies, totals, playbooks and triggers while the orchestrators run.
type Applier struct {
	Record  *record.Store
	Catalog *catalog.Catalog
	// File is the orchestrator's own.
	File File
	// Replaces is as in [definition.Application].
	Replaces *int
	// AfterChange, if set, runs before a change is answered.
	AfterChange func(context.Context)
}

// Applicable is a file for apply: definitions, or one playbook on its own.
type Applicable struct {
	Definitions
	playbook.Playbook
}

// startOnly has the other keys of [File]. Where that allows apply, it can itself be applied.
type startOnly struct {
	Models     json.RawMessage `json:"models,omitempty"`
	Embeddings json.RawMessage `json:"embeddings,omitempty"`
	Auth       json.RawMessage `json:"auth,omitempty"`
	Audit      json.RawMessage `json:"audit,omitempty"`
	Webhooks   json.RawMessage `json:"webhooks,omitempty"`
	PublicURL  json.RawMessage `json:"public_url,omitempty"`
	Limits     json.RawMessage `json:"limits,omitempty"`
	Files      json.RawMessage `json:"files,omitempty"`
	Retention  json.RawMessage `json:"retention,omitempty"`
	AllowApply json.RawMessage `json:"allow_apply,omitempty"`

	Connections    json.RawMessage `json:"connections,omitempty"`
	ConnectionKeys json.RawMessage `json:"connection_keys,omitempty"`
}

// Apply checks a file, and stores all of it or nothing. A refusal names the line of each fault.
func (a Applier) Apply(ctx context.Context, by access.Principal, in api.Apply) (api.Applied, error) {
	return a.apply(ctx, by, in, configfile.From(func(name string) (string, bool) {
		value, set := in.Variables[name]
		return value, set
	}))
}

// Restore applies an earlier version again. It is checked anew, since tools and models may have changed.
func (a Applier) Restore(ctx context.Context, by access.Principal, ref definition.Ref, dryRun bool) (api.Applied, error) {
	if err := mayChange(by, []definition.Object{{Kind: ref.Kind}}); err != nil {
		return api.Applied{}, err
	}
	content, err := a.Record.Definition(ctx, ref)
	if err != nil {
		return api.Applied{}, err
	}
	file := map[definition.Kind]any{
		definition.KindAgent:    map[string]any{"agents": map[string]any{ref.Name: content}},
		definition.KindPolicy:   map[string]any{"policies": content},
		definition.KindTotal:    map[string]any{"totals": map[string]any{ref.Name: content}},
		definition.KindTrigger:  map[string]any{"triggers": map[string]any{ref.Name: content}},
		definition.KindPlaybook: content,
	}[ref.Kind]
	in := api.Apply{Name: fmt.Sprint("version ", ref.Version), Content: string(jsonx.Must(file)), DryRun: dryRun}
	return a.apply(ctx, by, in, configfile.Verbatim)
}

// Remove takes an object, which has no body, out of force. Its versions stay.
func (a Applier) Remove(ctx context.Context, by access.Principal, object definition.Object, dryRun bool) (api.Applied, error) {
	removal := []definition.Object{object}
	if err := mayChange(by, removal); err != nil {
		return api.Applied{}, err
	}
	inForce, stored, err := a.inForce(ctx)
	if err != nil {
		return api.Applied{}, err
	}
	warnings := caused(a.known(ctx, inForce, stored), a.known(ctx, inForce, stored.without(object.Kind, object.Name)), nil)
	return a.store(ctx, definition.Application{By: by.Name, Objects: removal, DryRun: dryRun}, warnings)
}

func mayChange(by access.Principal, objects []definition.Object) error {
	if slices.ContainsFunc(objects, func(o definition.Object) bool { return o.Kind != definition.KindPlaybook }) {
		return by.Needs(access.Configure)
	}
	return by.Needs(access.EditPlaybooks)
}

func (a Applier) apply(ctx context.Context, by access.Principal, in api.Apply, expand configfile.Expander) (api.Applied, error) {
	var file struct {
		Applicable
		startOnly
	}
	source, err := configfile.Decode(cmp.Or(in.Name, "file"), in.Content, &file, expand)
	if err != nil {
		return api.Applied{}, contracts.Errorf(contracts.Invalid, "%v", err)
	}
	inForce, stored, err := a.inForce(ctx)
	if err != nil {
		return api.Applied{}, err
	}
	source.Strict = file.Strict
	notes := a.checkStartOnly(source, file.startOnly)
	notes = append(notes, checkReferences(source, references.From(file.Applicable), a.known(ctx, inForce, stored))...)
	c := checker{source, a.File.Models}
	file.check(c)
	callable := withPlaybooks(inForce, append(slices.Clone(file.Playbooks), file.Playbook))
	for i, p := range file.Playbooks {
		c.playbookTools(configfile.Path{"playbooks", i}, p, callable)
	}
	file.warnAgainstTools(source, file.Playbook, callable)
	if !reflect.ValueOf(file.Playbook).IsZero() {
		c.playbook(nil, file.Playbook, file.Playbooks)
		c.playbookTools(nil, file.Playbook, callable)
		file.Playbooks = append(file.Playbooks, file.Playbook)
	}
	objects := file.Objects()
	switch err := mayChange(by, objects); {
	case err != nil:
		return api.Applied{}, err
	case source.Err() != nil:
		return api.Applied{}, contracts.Errorf(contracts.Invalid, "%v", source.Err())
	case len(objects) == 0:
		return api.Applied{}, contracts.Errorf(contracts.Invalid, "the file has no agents, policies, totals, playbooks or triggers")
	}
	change := definition.Application{By: by.Name, Source: in.Name, Objects: objects, DryRun: in.DryRun}
	return a.store(ctx, change, append(source.Warnings(), notes...))
}

func (a Applier) checkStartOnly(source *configfile.File, sections startOnly) (notes []string) {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(jsonx.Must(sections), &given)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !a.File.AllowApply {
			source.Faultf(configfile.Path{key}, "is only for the file that the orchestrator starts on; apply takes agents, policies, totals, playbooks and triggers")
		} else if key != "allow_apply" {
			notes = append(notes, key+" is not applied; a change to it takes a restart")
		}
	}
	return notes
}

func (a Applier) store(ctx context.Context, change definition.Application, warnings []string) (answer api.Applied, err error) {
	change.Owner, change.Replaces, change.AllowApply = definition.OwnerApply, a.Replaces, a.File.AllowApply
	answer.Warnings = warnings
	if answer.Items, err = a.Record.Apply(ctx, change); err != nil || change.DryRun {
		return answer, err
	}
	for _, object := range answer.Items {
		if !object.Unchanged {
			slog.InfoContext(ctx, "a definition has been applied",
				"kind", object.Kind, "name", object.Name, "version", object.Version, "previous", object.Previous, "by", object.By)
		}
	}
	if a.AfterChange != nil {
		a.AfterChange(ctx)
	}
	return answer, nil
}
