package record

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// Openings returns the event with which each of the tasks began, after any history that a client sent along.
func (r Reader) Openings(ctx context.Context, tasks []string) (map[string]api.EventData, error) {
	type opening struct {
		task  string
		event api.Event
	}
	rows, err := ofTasks(ctx, r, func(o *opening) []any { return []any{&o.task, doc{&o.event}} }, `SELECT id,
		coalesce((SELECT doc FROM events WHERE task = tasks.id AND type <> 'history' ORDER BY seq LIMIT 1), '{}') FROM tasks WHERE id IN (?)`, tasks)
	openings := map[string]api.EventData{}
	for _, row := range rows {
		openings[row.task] = row.event.Data
	}
	return openings, err
}

// LatestCalls returns up to a number of calls of each of the tasks, without their arguments, oldest first.
func (r Reader) LatestCalls(ctx context.Context, tasks []string, each int) ([]call.Call, error) {
	return ofTasks(ctx, r, callFields, selectWithoutArguments+` WHERE id IN (SELECT id FROM (
		SELECT id, row_number() OVER (PARTITION BY task ORDER BY id DESC) AS place FROM calls WHERE task IN (?)
		) AS numbered WHERE place <= $1) ORDER BY id`, tasks, each)
}
