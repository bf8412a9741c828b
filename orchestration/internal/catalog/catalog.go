// Package catalog keeps the definitions and the pauses that are in force, until the record says that they have changed.
package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Catalog is safe for concurrent use. Its zero value is empty and ready.
type Catalog struct {
	latest   atomic.Pointer[definition.Set]
	versions sync.Map
}

// InForce returns the definitions as r sees them. While nothing has changed, that costs one small query.
func (c *Catalog) InForce(ctx context.Context, r record.Reader) (definition.Set, error) {
	generation, err := r.Generation(ctx)
	if err != nil {
		return definition.Set{}, err
	}
	if latest := c.latest.Load(); latest != nil && latest.Generation == generation {
		return *latest, nil
	}
	ctx = tenancy.All(ctx) // what is kept serves every tenant
	// These may be newer than the generation, which then is past and is not asked for again.
	refs, err := r.RefsInForce(ctx)
	if err != nil {
		return definition.Set{}, err
	}
	versions := make([]*definition.Version, len(refs))
	for i, ref := range refs {
		if versions[i], err = c.Version(ctx, r, ref); err != nil {
			return definition.Set{}, err
		}
	}
	pauses, err := r.Pauses(ctx)
	if err != nil {
		return definition.Set{}, err
	}
	loaded := definition.NewSet(versions...).WithPauses(pauses)
	loaded.Generation = generation
	c.latest.Store(&loaded)
	return loaded, nil
}

// Latest returns what [Catalog.InForce] has last found. Whoever relies on it must check its generation.
func (c *Catalog) Latest() definition.Set { return *cmp.Or(c.latest.Load(), &definition.Set{}) }

// storedByTasks are not kept. A task reads one before its commit, and after a rollback that version names something else.
// A client's tool also goes when its task does.
var storedByTasks = []definition.Kind{definition.KindStep, definition.KindInlineTool, definition.KindInlineAgent, definition.KindClientTool}

// Version returns what ref names, whether or not it is in force.
func (c *Catalog) Version(ctx context.Context, r record.Reader, ref definition.Ref) (*definition.Version, error) {
	if known, ok := c.versions.Load(ref); ok {
		return known.(*definition.Version), nil
	}
	source, err := r.Definition(ctx, ref)
	if err != nil {
		return nil, err
	}
	version := definition.NewVersion(ref, source)
	if !slices.Contains(storedByTasks, ref.Kind) {
		c.versions.Store(ref, version)
	}
	return version, nil
}
