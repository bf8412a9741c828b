package record

import (
	"context"
	"fmt"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
)

var errBadCursor = contracts.Errorf(contracts.Invalid, "the cursor is not the next of an earlier page")

// ToolVersions lists a tool's versions, newest first, without their differences. It also returns the one that follows the page, if any.
func (r Reader) ToolVersions(ctx context.Context, tool string, page Page) (_ api.List[api.ToolVersion], following []api.ToolVersion, _ error) {
	var f filter
	f.require("d.kind = %s AND d.name = %s", string(definition.KindTool), tool)
	if page.Cursor != "" {
		before, err := strconv.ParseInt(page.Cursor, 10, 32)
		if err != nil {
			return api.List[api.ToolVersion]{}, nil, errBadCursor
		}
		f.require("d.version < %s", before)
	}
	found, err := filtered(ctx, r, func(v *api.ToolVersion) []any {
		return []any{&v.Version, instant{&v.CreatedAt}, doc{&v.Definition}, &v.Workers, &v.InForce}
	}, `SELECT d.version, d.created_at, d.doc,
		(SELECT count(*) FROM workers w WHERE w.tool = d.name AND w.version = d.version),
		EXISTS (SELECT 1 FROM current_definitions c WHERE c.kind = d.kind AND c.name = d.name AND c.version = d.version)
		FROM definitions d`+f.clause("d.version DESC", page), f)
	return paged(found, page, func(v api.ToolVersion) string { return strconv.Itoa(v.Version) }), found[min(len(found), page.Limit):], err
}

// ToolWorkers lists those that serve a tool, by their ids.
func (r Reader) ToolWorkers(ctx context.Context, tool string, page Page) (api.List[api.ToolWorker], error) {
	found, err := all(ctx, r, func(w *api.ToolWorker) []any { return []any{&w.ID, &w.Version, instant{&w.SeenAt}} },
		"SELECT worker, version, seen_at FROM workers WHERE tool = $1 AND worker > $2"+orderAndLimit("worker", page), tool, page.Cursor)
	return paged(found, page, func(w api.ToolWorker) string { return w.ID }), err
}

// isFailure is spelled as in the index. Within a text of the event, these quotes would be escaped.
const isFailure = `type = 'attempt.ended' AND events.doc NOT LIKE '%"outcome":"succeeded"%'
	AND events.doc NOT LIKE '%"outcome":"accepted"%' AND events.doc NOT LIKE '%"outcome":"asked"%'`

type taskEvent struct {
	task, tenant string
	event        api.Event
}

// ToolFailures lists a tool's failed attempts, the newest task's first. With submitters, it has only their tasks. Evaluations are left out.
func (r Reader) ToolFailures(ctx context.Context, tool string, submitters []string, page Page) (api.List[api.ToolFailure], error) {
	var f filter
	f.addOneOf("submitter", submitters)
	// As a join, this could make a database begin with the tasks.
	f.terms = []string{isFailure, "(SELECT NOT evaluation FROM tasks" + f.where() + " AND tasks.id = events.task)"}
	f.require("tool = %s", tool)
	f.useTenantIndex(ctx, "events")
	if page.Cursor != "" {
		var seq int64
		var task string
		if _, err := fmt.Sscanf(page.Cursor, "%d.%s", &seq, &task); err != nil {
			return api.List[api.ToolFailure]{}, errBadCursor
		}
		f.require("(task, seq) < (%s, %s)", task, seq)
	}
	found, err := filtered(ctx, r, func(e *taskEvent) []any { return []any{&e.task, &e.tenant, doc{&e.event}} },
		"SELECT task, tenant, doc FROM events"+f.clause("task DESC, seq DESC", page), f)
	events := paged(found, page, func(e taskEvent) string { return fmt.Sprintf("%d.%s", e.event.Seq, e.task) })
	list := api.List[api.ToolFailure]{Items: []api.ToolFailure{}, Next: events.Next}
	for _, e := range events.Items {
		if ended, is := e.event.Data.(*api.AttemptEnded); is {
			list.Items = append(list.Items, api.ToolFailure{Task: e.task, Call: e.event.Call, Tenant: e.tenant, Time: e.event.Time, AttemptEnded: *ended})
		}
	}
	return list, err
}
