package record

import (
	"context"
	"slices"
	"time"

	"callyard.dev/callyard/orchestration/internal/activity"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// These bound what an overview reads beside the sums.
const (
	maxUnsummed = 5000
	maxWaiting  = 10_000
)

// Activity is what an overview is made from.
type Activity struct {
	Entries []activity.Entry
	// Began is when counting did. Until is zero, unless later counts are missing.
	Began, Until time.Time
}

// Activity returns a period's sums, and the counts that are not in them yet.
func (r Reader) Activity(ctx context.Context, period activity.Period) (found Activity, _ error) {
	type row struct {
		activity.Entry
		summedUntil int64
	}
	// One statement has both, or a sweep between two would have some changes counted twice. The progress sorts first.
	rows, err := all(ctx, r, func(r *row) []any { return []any{&r.summedUntil, instant{&r.At}, doc{&r.Counts}} },
		`SELECT summed_until, began, '{}' FROM activity_progress
		UNION ALL SELECT -1, begins, doc FROM activity_sums WHERE tenant = $1 AND step = $2 AND begins >= $3 ORDER BY 1 DESC`,
		tenancy.Of(ctx).Tenant, period.Step.Microseconds(), period.From.UnixMicro())
	if len(rows) == 0 {
		return found, err
	}
	found.Began = rows[0].At
	found.Entries, err = r.countsBetween(ctx, max(rows[0].summedUntil, period.From.UnixMicro()), Now().Add(period.Step).UnixMicro(), maxUnsummed)
	if len(found.Entries) == maxUnsummed {
		found.Until = found.Entries[maxUnsummed-1].At
	}
	found.Entries = slices.Grow(found.Entries, len(rows))
	for _, sum := range rows[1:] {
		found.Entries = append(found.Entries, sum.Entry)
	}
	return found, err
}

func (r Reader) countsBetween(ctx context.Context, from, before int64, limit int) ([]activity.Entry, error) {
	return all(ctx, r, func(e *activity.Entry) []any { return []any{instant{&e.At}, &e.Tenant, doc{&e.Counts}} },
		"SELECT counts_at, tenant, counts FROM events WHERE counts_at >= $1 AND counts_at < $2 ORDER BY counts_at LIMIT $3", from, before, limit)
}

// WaitingByAgent counts the tasks that wait, without evaluations. If there are more than it looks at, it says so.
func (r Reader) WaitingByAgent(ctx context.Context) (_ map[string]int64, more bool, _ error) {
	type group struct {
		agent      string
		evaluation bool
		tasks      int64
	}
	var f filter
	f.add("status =", "waiting")
	f.useTenantIndex(ctx, "tasks")
	groups, err := filtered(ctx, r, func(g *group) []any { return []any{&g.agent, &g.evaluation, &g.tasks} },
		"SELECT agent, evaluation, count(*) FROM (SELECT agent, evaluation FROM tasks"+f.clause("id DESC", Page{Limit: maxWaiting})+") AS newest GROUP BY agent, evaluation", f)
	waiting, seen := map[string]int64{}, int64(0)
	for _, g := range groups {
		if seen += g.tasks; !g.evaluation {
			waiting[g.agent] = g.tasks
		}
	}
	return waiting, seen > maxWaiting, err
}
