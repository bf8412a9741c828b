package record

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// keepText is for an object whose content is in force already. A new text is logged, and no version or generation changes.
func (t *txn) keepText(a definition.Application, history definition.History, next api.Definition) (_ api.Definition, err error) {
	old := history[0]
	if a.Owner == definition.OwnerFile && old.Source == "" && next.Source != "" {
		// An earlier release has stored this very file without its text, so nobody has changed anything.
		old.Source = next.Source
		t.exec("UPDATE applications SET doc = $4 WHERE kind = $1 AND name = $2 AND position = $3", old.Kind, old.Name, old.Revision-1, encode(old))
	}
	before, err := t.withText(t.ctx, old)
	if err != nil || !a.ChangesText(history, before.Source, next.Source) {
		old.Unchanged, old.TextOnly = true, false
		return old, err
	}
	if err := a.MayReplace(history); err != nil {
		return next, err
	}
	next.Owner, next.TextOnly = old.Owner, true
	t.logApplication(next)
	next.Unchanged, next.Difference = true, configfile.TextDifference(before.Source, next.Source)
	return next, t.auditChange(api.DefinitionChanged{
		Kind: next.Kind, Name: next.Name, Version: next.Version, Previous: next.Version,
		Owner: a.Owner, By: next.By, Source: a.Source, Difference: next.Difference,
	})
}

// withText adds an application's content, and a source if it has none.
func (r Reader) withText(ctx context.Context, d api.Definition) (_ api.Definition, err error) {
	if d.Version == 0 {
		return d, nil
	}
	ref := definition.Ref{Kind: definition.Kind(d.Kind), Name: d.Name, Version: d.Version}
	if d.Content, err = r.Definition(ctx, ref); err == nil && d.Source == "" {
		d.Generated = true
		d.Source, err = definition.GeneratedSource(ref.Kind, ref.Name, d.Content)
	}
	return d, err
}

// History returns each application of an object, newest first, with its content, its source and what that has changed.
func (r Reader) History(ctx context.Context, kind definition.Kind, name string) ([]api.Definition, error) {
	history, err := r.applications(ctx, kind, name)
	if err != nil {
		return nil, err
	} else if len(history) == 0 {
		return nil, contracts.Errorf(contracts.NotFound, "there is no %s %q", kind, name)
	}
	var before api.Definition
	for i, applied := range slices.Backward(history) {
		if applied, err = r.withText(ctx, applied); err != nil {
			return nil, err
		}
		// An earlier release kept no mark of a restore.
		if applied.Generated && applied.Owner == definition.OwnerApply {
			applied.Restored = applied.Restored || slices.ContainsFunc(history[i+1:], func(d api.Definition) bool { return d.Version == applied.Version })
		}
		applied.Previous, applied.Difference = before.Version, configfile.TextDifference(before.Source, applied.Source)
		history[i], before = applied, applied
	}
	return history, nil
}
