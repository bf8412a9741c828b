package config

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/catalog"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/record"
)

// Applier changes agents, policies, totals, playbooks and triggers while the orchestrators run.
type Applier struct {
	Record  *record.Store
	Catalog *catalog.Catalog
	// File is the orchestrator's own.
	File File
	// BasedOn is as in [definition.Application], for a restore.
	BasedOn *int
	// AfterChange, if set, runs before a change is answered.
	AfterChange func(context.Context)
}

// Apply checks a file, and stores all of it or nothing. A refusal names the line of each fault.
func (a Applier) Apply(ctx context.Context, by access.Principal, in api.Apply) (api.Applied, error) {
	draft, err := a.Check(ctx, by, in)
	if err != nil {
		return api.Applied{}, err
	}
	if in.BasedOn != nil && len(draft.Objects) > 1 {
		return api.Applied{}, contracts.Errorf(contracts.Invalid, "based_on is for a file with one definition, and this has %d", len(draft.Objects))
	}
	return a.store(ctx, definition.Application{By: by.Name, Source: in.Name, Objects: draft.Objects, DryRun: in.DryRun, BasedOn: in.BasedOn}, draft.Warnings)
}

// Restore applies an earlier version again, with its last text. It is checked anew, since tools and models may have changed.
func (a Applier) Restore(ctx context.Context, by access.Principal, ref definition.Ref, dryRun bool) (api.Applied, error) {
	if err := mayChange(by, []definition.Object{{Kind: ref.Kind}}); err != nil {
		return api.Applied{}, err
	}
	content, err := a.Record.Definition(ctx, ref)
	if err != nil {
		return api.Applied{}, err
	}
	name := fmt.Sprint("version ", ref.Version)
	draft, err := a.check(ctx, by, name, string(jsonx.Must(definition.AsFile(ref.Kind, ref.Name, content))), configfile.Verbatim)
	if err != nil {
		return api.Applied{}, err
	}
	history, err := a.Record.History(ctx, ref.Kind, ref.Name)
	if err != nil {
		return api.Applied{}, err
	}
	draft.Objects[0].Source = ""
	if at := slices.IndexFunc(history, func(d api.Definition) bool { return d.Version == ref.Version }); at >= 0 && !history[at].Generated {
		draft.Objects[0].Source = history[at].Source
	}
	return a.store(ctx, definition.Application{By: by.Name, Source: name, Objects: draft.Objects, DryRun: dryRun, Restores: true, BasedOn: a.BasedOn}, draft.Warnings)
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

func (a Applier) store(ctx context.Context, change definition.Application, warnings []string) (answer api.Applied, err error) {
	change.Owner, change.AllowApply = definition.OwnerApply, a.File.AllowApply
	answer.Warnings = warnings
	if answer.Items, err = a.Record.Apply(ctx, change); err != nil || change.DryRun {
		return answer, err
	}
	for _, object := range answer.Items {
		if !object.Unchanged || object.TextOnly {
			slog.InfoContext(ctx, "a definition has been applied",
				"kind", object.Kind, "name", object.Name, "version", object.Version, "previous", object.Previous, "by", object.By)
		}
	}
	if a.AfterChange != nil {
		a.AfterChange(ctx)
	}
	return answer, nil
}
