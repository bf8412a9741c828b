package record

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// Register stores a worker's definition of a tool and its sign of life, and
// reports whether the worker is new to the tool.
//
// The version in force is the newest that any worker serves, so it changes
// once in a rolling deploy. With no worker left, it stays as it is.
func (s *Store) Register(ctx context.Context, in contracts.Register) (ref definition.Ref, arrived bool, err error) {
	tool := in.Tool.Name
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock(toolLock(tool)); err != nil {
			return err
		}
		if err := t.checkRoomFor(tool); err != nil {
			return err
		}
		if ref, err = t.storeVersion(definition.KindTool, tool, in.Tool); err != nil {
			return err
		}
		arrived = t.exec("DELETE FROM workers WHERE tool = $1 AND worker = $2", tool, in.Worker) == 0
		if !in.Leaving {
			t.exec("INSERT INTO workers (tool, worker, version, seen_at) VALUES ($1, $2, $3, $4)",
				tool, in.Worker, ref.Version, micros(t.Now))
		}
		newest, err := one(t.ctx, t.Reader, "version", column[int], "SELECT coalesce(max(version), 0) FROM workers WHERE tool = $1", tool)
		if newest > 0 {
			t.setCurrent(definition.Ref{Kind: definition.KindTool, Name: tool, Version: newest})
		}
		return err
	})
	return ref, arrived, err
}

// NoteSeen stands for workers' registering of tools that have not changed. It returns the tools that a worker was not on record for.
func (s *Store) NoteSeen(ctx context.Context, toolsByWorker map[string][]string) (missing map[string][]string, err error) {
	if len(toolsByWorker) == 0 {
		return nil, nil
	}
	err = s.transactPastDeadlocks(ctx, func(t *txn) error {
		missing = map[string][]string{}
		for _, worker := range slices.Sorted(maps.Keys(toolsByWorker)) {
			tools := slices.Compact(slices.Sorted(slices.Values(toolsByWorker[worker])))
			var updates []statement
			inChunks(tools, []any{micros(t.Now), worker}, func(places string, args []any) {
				updates = append(updates, statement{"UPDATE workers SET seen_at = $1 WHERE worker = $2 AND tool IN (" + places + ")", args})
			})
			if t.send(updates...) == int64(len(tools)) {
				continue
			}
			onRecord, err := all(t.ctx, t.Reader, column[string], "SELECT tool FROM workers WHERE worker = $1", worker)
			if err != nil {
				return err
			}
			slices.Sort(onRecord)
			missing[worker] = slices.DeleteFunc(tools, func(tool string) bool {
				_, found := slices.BinarySearch(onRecord, tool)
				return found
			})
		}
		return nil
	})
	return missing, err
}

// checkRoomFor refuses a new tool that the backlog could have no consumer for.
func (t *txn) checkRoomFor(tool string) error {
	if _, err := t.Current(t.ctx, definition.KindTool, tool); !errors.Is(err, contracts.NotFound) {
		return err
	}
	tools, err := t.CountTools(t.ctx)
	if tools >= definition.MaxTools {
		return contracts.Errorf(contracts.TooLarge, "there are %d tools, which is the limit; remove some with `callyard tools retire`", tools)
	}
	return err
}

// CountTools counts those in force.
func (r Reader) CountTools(ctx context.Context) (int, error) {
	return one(ctx, r, "count", column[int], "SELECT count(*) FROM current_definitions WHERE kind = $1", string(definition.KindTool))
}

// Retire takes a tool out of force, and reports whether it was in force. Its versions stay.
func (s *Store) Retire(ctx context.Context, tool, by string) (wasInForce bool, err error) {
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		ref, err := t.Current(t.ctx, definition.KindTool, tool)
		if errors.Is(err, contracts.NotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := t.lock(toolLock(tool)); err != nil {
			return err
		}
		if workers, err := t.CountWorkers(t.ctx, tool); err != nil {
			return err
		} else if workers > 0 {
			return contracts.Errorf(contracts.Conflict,
				"%s still has workers (%d), which would register it again; stop them first, or take the tool out of them", tool, workers)
		}
		t.exec("DELETE FROM current_definitions WHERE kind = $1 AND name = $2", string(ref.Kind), tool)
		wasInForce = true
		return t.auditChange(api.DefinitionChanged{Kind: string(ref.Kind), Name: tool, Previous: ref.Version, Owner: definition.OwnerApply, By: by})
	})
	return wasInForce, err
}

// TasksWaitingToStart lists, by id and after the given one, some of the tasks with a call to the tool that waits to start.
func (r Reader) TasksWaitingToStart(ctx context.Context, tool, after string) ([]string, error) {
	return all(ctx, r, column[string],
		"SELECT DISTINCT task FROM calls WHERE task > $1 AND tool = $2 AND "+waitsToStart+" ORDER BY task LIMIT $3", after, tool, batch)
}

// ForgetWorkers removes the workers that were last seen before the given time.
func (s *Store) ForgetWorkers(ctx context.Context, before time.Time) error {
	return s.write(ctx, "DELETE FROM workers WHERE seen_at < $1", micros(before))
}

// Load is how a tool is served.
type Load struct{ Workers, Queued, Running int }

// CountWorkers counts the workers that serve a tool.
func (r Reader) CountWorkers(ctx context.Context, tool string) (int, error) {
	return one(ctx, r, "count", column[int], "SELECT count(*) FROM workers WHERE tool = $1", tool)
}

// Load counts a tool's workers and calls.
func (r Reader) Load(ctx context.Context, tool string) (Load, error) {
	return one(ctx, r, "count", func(l *Load) []any { return []any{&l.Workers, &l.Queued, &l.Running} }, `SELECT
		(SELECT count(*) FROM workers WHERE tool = $1),
		(SELECT count(*) FROM calls WHERE tool = $1 AND queued_at IS NOT NULL) + (SELECT count(*) FROM calls WHERE tool = $1 AND `+isWithheld+`),
		(SELECT count(*) FROM calls WHERE tool = $1 AND lease IS NOT NULL)`, tool)
}
