package record

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// StoreEvalRun keeps a run, whose report has had its quotes split off. Of those it keeps the ones whose task is
// the tenant's, is not erased, and passes mayQuote. No erasure could reach the others.
func (s *Store) StoreEvalRun(ctx context.Context, run api.EvalRun, report json.RawMessage, quotes []eval.Quote, mayQuote func(state.Task) bool) error {
	return s.transactPastDeadlocks(ctx, func(t *txn) error {
		t.exec("INSERT INTO eval_runs (id, tenant, owner, suite, created_at, doc, report) VALUES ($1, $2, $3, $4, $5, $6, $7)",
			run.ID, run.Tenant, run.Owner, run.Suite, micros(run.CreatedAt), encode(run), string(report))
		quotable, err := t.lockQuotedTasks(run.Tenant, quotes, s.forUpdate, mayQuote)
		var rows [][]any
		for _, quote := range quotes {
			if quotable[quote.Task] {
				rows = append(rows, []any{run.ID, quote.Position, quote.Task, string(quote.Trial)})
			}
		}
		if len(rows) > 0 {
			t.queue(inserts("eval_quotes (run, position, task, doc)", rows, "")...)
		}
		return err
	})
}

// lockQuotedTasks makes an erasure either come first, or find the quotes.
func (t *txn) lockQuotedTasks(tenant string, quotes []eval.Quote, forUpdate string, mayQuote func(state.Task) bool) (quotable map[string]bool, err error) {
	quotable = map[string]bool{}
	for _, quote := range quotes {
		if Storable(quote.Task) {
			quotable[quote.Task] = false
		}
	}
	inChunks(slices.Sorted(maps.Keys(quotable)), nil, func(places string, args []any) {
		if err != nil {
			return
		}
		var found []state.Task
		found, err = all(tenancy.All(t.ctx), t.Reader, taskFields, selectTask+" WHERE id IN ("+places+") AND evaluation ORDER BY id"+forUpdate, args...)
		for _, task := range found {
			quotable[task.ID] = task.Tenant == tenant && !task.Erased && mayQuote(task)
		}
	})
	return quotable, err
}

// EvalRunFilter selects stored runs. An empty field selects all.
type EvalRunFilter struct {
	Suite  string
	Owners []string
}

// EvalRuns lists them without their reports, newest first.
func (r Reader) EvalRuns(ctx context.Context, by EvalRunFilter, page Page) (api.List[api.EvalRun], error) {
	var f filter
	f.add("suite =", by.Suite)
	f.add("id <", page.Cursor)
	f.addOneOf("owner", by.Owners)
	found, err := filtered(ctx, r, docColumn[api.EvalRun], "SELECT doc FROM eval_runs"+f.clause("id DESC", page), f)
	return paged(found, page, func(run api.EvalRun) string { return run.ID }), err
}

// EvalRun returns one, with the report as it is without its quotes.
func (r Reader) EvalRun(ctx context.Context, id string) (api.EvalRun, error) {
	return one(ctx, r, "evaluation run", func(run *api.EvalRun) []any { return []any{doc{run}, raw{&run.Report}} },
		"SELECT doc, report FROM eval_runs WHERE id = $1", id)
}

// EvalQuotes returns those that are left of a run, in order.
func (r Reader) EvalQuotes(ctx context.Context, id string) ([]eval.Quote, error) {
	return all(ctx, r, func(q *eval.Quote) []any { return []any{&q.Position, &q.Task, raw{&q.Trial}} },
		"SELECT position, task, doc FROM eval_quotes WHERE run = $1 ORDER BY position", id)
}

// DeleteEvalRun deletes a run that the caller has found within their scope.
func (s *Store) DeleteEvalRun(ctx context.Context, id string) error {
	return s.write(ctx, "DELETE FROM eval_runs WHERE id = $1", id)
}

// DeleteOldEvalRuns deletes some of the runs that were stored before the given time. The next sweep goes on.
func (s *Store) DeleteOldEvalRuns(ctx context.Context, before time.Time) error {
	const atOnce = 10
	old, err := all(ctx, s.Reader, column[string], "SELECT id FROM eval_runs WHERE created_at < $1 ORDER BY created_at LIMIT $2", micros(before), atOnce)
	for _, id := range old {
		if err := s.DeleteEvalRun(ctx, id); err != nil {
			return err
		}
	}
	return err
}
