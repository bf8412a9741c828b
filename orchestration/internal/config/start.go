package config

import (
	"context"
	"fmt"
	"log/slog"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// Start puts the definitions of the orchestrator's file in force, and logs what that changes.
func (a Applier) Start(ctx context.Context) error {
	if err := a.refuseMistakes(ctx); err != nil {
		return err
	}
	objects := a.File.Objects()
	addSources(objects, a.File.source, a.File.Playbooks, false)
	applied, err := a.Record.Apply(ctx, definition.Application{
		Owner: definition.OwnerFile, Source: a.File.name, Objects: objects, AllowApply: a.File.AllowApply,
	})
	if err != nil {
		return err
	}
	for _, object := range applied {
		logStart(ctx, object)
	}
	if a.File.Strict {
		return a.Record.StartedOn(ctx, references.From(a.File).Identity())
	}
	return nil
}

// refuseMistakes holds the file against what is in force. Circles are refused in any file.
func (a Applier) refuseMistakes(ctx context.Context) error {
	if a.File.source == nil {
		return nil
	}
	file := references.From(a.File)
	known, err := a.knownAfterStart(ctx, file)
	if err != nil {
		return err
	}
	for _, m := range known.CheckNesting(file) {
		a.File.source.Faultf(m.At, "%s", m)
	}
	if err := a.File.source.Err(); err != nil || !a.File.Strict {
		return err
	}
	return a.refuseStrictly(ctx, known, file)
}

func (a Applier) knownAfterStart(ctx context.Context, file references.Definitions) (known references.Known, err error) {
	set, stored, err := a.inForce(ctx)
	if err != nil {
		return known, err
	}
	applied, err := a.Record.InForce(ctx)
	for _, old := range applied {
		if old.Owner == definition.OwnerFile {
			stored = stored.without(definition.Kind(old.Kind), old.Name)
		}
	}
	known = a.known(ctx, set, stored)
	known.Definitions = known.With(file)
	return known, err
}

// refuseStrictly holds a strict file against what is registered. Workers register through a running orchestrator,
// so it lets pass what may only be early. And a restart must not fail for what a worker has done since the last start.
func (a Applier) refuseStrictly(ctx context.Context, known references.Known, file references.Definitions) error {
	if started, err := a.Record.HasStartedOn(ctx, file.Identity()); started || err != nil {
		return err
	}
	for _, m := range known.Check(file) {
		if !m.Early && !m.Advisory {
			a.File.source.Faultf(m.At, "%s", m)
		}
	}
	if err := a.File.source.Err(); err != nil {
		return fmt.Errorf("%w\nThe file is strict. If it is right, and a worker has yet to register, start once without strict: true", err)
	}
	return nil
}

func logStart(ctx context.Context, object api.Definition) {
	about := slog.With("kind", object.Kind, "name", object.Name, "version", object.Version, "difference", object.Difference)
	switch {
	case object.Owner == definition.OwnerApply:
		about.WarnContext(ctx, "what was applied stays in force, and differs from the file; to go back, apply the file", "by", object.By)
	case object.Unchanged:
	case object.Version == 0:
		about.WarnContext(ctx, "the file has removed a definition", "previous", object.Previous)
	case object.Previous == 0:
		about.InfoContext(ctx, "the file has added a definition")
	default:
		about.WarnContext(ctx, "the file has changed a definition", "previous", object.Previous)
	}
}
