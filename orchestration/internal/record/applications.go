package record

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

var errDryRun = errors.New("a dry run is rolled back")

// Apply puts objects in force. The file's application also removes what the file no longer has.
// Once it has returned, no call starts under what was in force before.
func (s *Store) Apply(ctx context.Context, a definition.Application) (applied []api.Definition, err error) {
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		inForce, err := t.InForce(t.ctx)
		if err != nil {
			return err
		}
		for _, old := range inForce {
			kept := slices.ContainsFunc(a.Objects, func(o definition.Object) bool { return string(o.Kind) == old.Kind && o.Name == old.Name })
			if a.Owner == definition.OwnerFile && old.Owner == definition.OwnerFile && !kept {
				a.Objects = append(a.Objects, definition.Object{Kind: definition.Kind(old.Kind), Name: old.Name})
			}
		}
		for _, object := range a.Objects {
			stored, err := t.apply(a, object)
			if err != nil {
				return err
			}
			stored.Source = ""
			applied = append(applied, stored)
		}
		if a.DryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return applied, nil
	} else if err == nil && slices.ContainsFunc(applied, func(d api.Definition) bool { return !d.Unchanged }) {
		err = s.AwaitEarlier(ctx)
	}
	return applied, err
}

// apply returns what is in force afterwards. If a start has left that as apply made it, the difference is from the file's version.
func (t *txn) apply(a definition.Application, object definition.Object) (next api.Definition, err error) {
	history, err := t.applications(t.ctx, object.Kind, object.Name)
	if err = cmp.Or(err, a.MayChange(history)); err != nil {
		return next, err
	}
	old, ref := history.InForce(), definition.Ref{Kind: object.Kind, Name: object.Name}
	if object.Body, err = t.withoutSecret(object.Body); err != nil {
		return next, err
	} else if object.Body != nil {
		if ref, err = t.storeVersion(object.Kind, object.Name, object.Body); err != nil {
			return next, err
		}
	}
	next = api.Definition{Kind: string(ref.Kind), Name: ref.Name, Version: ref.Version, Owner: a.Owner, By: a.By, Time: t.Now}
	next.Revision, next.Source = len(history)+1, object.Source
	if stored, is := object.Body.(trigger.Trigger); is && stored.Webhook != nil {
		next.Source = strings.ReplaceAll(next.Source, definition.OwnSecret, stored.Webhook.Secret)
	}
	switch {
	case ref.Version == 0 && old.Version == 0:
		return next, contracts.Errorf(contracts.NotFound, "there is no %s %q", next.Kind, next.Name)
	case a.Yields(history, ref.Version):
		next = history[0]
		next.Unchanged, next.TextOnly = true, false
		next.Difference, err = t.difference(ref, ref.Version, old.Version)
		return next, err
	case ref.Version == old.Version && a.Owner == definition.OwnerFile && old.Owner == definition.OwnerApply:
		t.logApplication(next) // the file has caught up, and the object is its own again
		next.Unchanged = true
		return next, nil
	case ref.Version == old.Version:
		return t.keepText(a, history, next)
	}
	if err := a.MayReplace(history); err != nil {
		return next, err
	}
	next.Restored = a.Restores
	return t.change(next, old.Version, a.Source)
}

// change puts a version in force, or none, and adds that to the audit trail.
func (t *txn) change(next api.Definition, previous int, source string) (_ api.Definition, err error) {
	ref := definition.Ref{Kind: definition.Kind(next.Kind), Name: next.Name, Version: next.Version}
	if ref.Version == 0 {
		t.exec("DELETE FROM current_definitions WHERE kind = $1 AND name = $2", next.Kind, next.Name)
	} else {
		t.setCurrent(ref)
	}
	t.logApplication(next)
	t.beginPassFor(ref)
	next.Previous = previous
	if next.Difference, err = t.difference(ref, previous, next.Version); err != nil {
		return next, err
	}
	return next, t.auditChange(api.DefinitionChanged{
		Kind: next.Kind, Name: next.Name, Version: next.Version, Previous: previous,
		Owner: next.Owner, By: next.By, Source: source, Difference: next.Difference,
	})
}

func (t *txn) logApplication(next api.Definition) {
	t.exec(`INSERT INTO applications (kind, name, position, doc)
		SELECT $1, $2, count(*), $3 FROM applications WHERE kind = $1 AND name = $2`, next.Kind, next.Name, encode(next))
}

// difference compares two versions of an object. Version 0 is empty.
func (t *txn) difference(object definition.Ref, from, to int) (_ string, err error) {
	var contents [2]json.RawMessage
	for i, version := range []int{from, to} {
		if object.Version = version; version == 0 {
			continue
		}
		if contents[i], err = t.Definition(t.ctx, object); err != nil {
			return "", err
		}
	}
	return configfile.Difference(contents[0], contents[1])
}

func applicationFields(d *api.Definition) []any { return []any{doc{d}, &d.Revision} }

func (r Reader) applications(ctx context.Context, kind definition.Kind, name string) (definition.History, error) {
	return all(ctx, r, applicationFields,
		"SELECT doc, position + 1 FROM applications WHERE kind = $1 AND name = $2 ORDER BY position DESC", string(kind), name)
}

// InForce returns the latest application of each object that has not been removed, without its source.
func (r Reader) InForce(ctx context.Context) ([]api.Definition, error) {
	inForce, err := all(ctx, r, applicationFields, `SELECT doc, position + 1 FROM applications a JOIN current_definitions USING (kind, name)
		WHERE position = (SELECT max(position) FROM applications WHERE kind = a.kind AND name = a.name) ORDER BY kind, name`)
	for i := range inForce {
		inForce[i].Source = ""
	}
	return inForce, err
}
