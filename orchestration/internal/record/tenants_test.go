package record

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

func everyTableIsClassed(f fixture) {
	query := "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
	classed := maps.Clone(tables)
	if f.barrier == "" {
		query = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'"
	} else {
		delete(classed, "search_index")
	}
	stored := must(all(f.Context(), f.Reader, column[string], query))
	assert.ElementsMatch(f, stored, slices.Collect(maps.Keys(classed)), "say in tenants.go who sees the rows of each table")
	for table, seen := range classed {
		_, err := all(tenancy.Only(f.Context(), "acme"), f.Reader, column[int], "SELECT count(*) FROM "+table)
		assert.Equal(f, seen == toNone, err != nil, "%s: %v", table, err)
	}
}

func aScopeConfinesEveryQuery(f fixture) {
	ids := map[string]string{}
	for _, tenant := range []string{"", "acme", "globex"} {
		ids[tenant] = f.create(state.Task{Tenant: tenant}, nothing)
		require.NoError(f, f.Update(f.Context(), ids[tenant], func(tx *Tx) error {
			tx.SaveJoin(Join{Task: tx.Task.ID}, "key")
			return nil
		}))
	}
	for tenant, id := range ids {
		for _, query := range []string{
			"SELECT id FROM tasks",
			"SELECT task FROM joins",
			"SELECT b.task FROM tasks a, events b",
			"SELECT task FROM (SELECT task FROM Events) AS found UNION SELECT id FROM tasks",
			"SELECT (SELECT string_agg(task, '') FROM joins)",
		} {
			assert.Equal(f, []string{id}, must(all(tenancy.Only(f.Context(), tenant), f.Reader, column[string], query)), query)
		}
	}

	acme, nobody := tenancy.Only(f.Context(), "acme"), tenancy.Nobody(f.Context())
	assert.Len(f, must(f.Tasks(acme, TaskFilter{}, Page{Limit: 10, Cursor: "u"})).Items, 1)
	assert.Len(f, must(f.Tasks(f.Context(), TaskFilter{}, Page{Limit: 10})).Items, 3)
	assert.ErrorIs(f, f.Update(acme, ids["globex"], writing(nothing)), contracts.NotFound)
	assert.NoError(f, f.Update(acme, ids["acme"], writing(nothing)))
	assert.Error(f, f.Create(acme, state.Task{ID: "task_1", Tenant: "globex"}, writing(nothing)))

	_, err := f.Task(nobody, ids[""])
	assert.ErrorContains(f, err, "before the caller was identified")
	assert.ErrorContains(f, f.Update(nobody, ids[""], writing(nothing)), "before the caller was identified")
	_, err = all(acme, f.Reader, column[string], "DELETE FROM tasks RETURNING id")
	assert.ErrorContains(f, err, "only a SELECT")
	_, err = all(acme, f.Reader, column[string], "SELECT id FROM main.tasks")
	assert.ErrorContains(f, err, "cannot be read for a caller")
}

func callbackKeysOfTenantsDoNotMeet(f fixture) {
	accept := func(tenant string) (task string, use need.KeyUse) {
		task = f.create(state.Task{Tenant: tenant}, func(tx *draft) {
			use = must(tx.LockCallbackKey("t", "job-1"))
			tx.changes.CallbackKeys = []state.CallbackKey{{Tool: "t", Key: "job-1", Call: addCall(tx, call.Call{}).ID}}
		})
		return task, use
	}
	outcome := call.CalledBack{Result: []byte(`"for globex"`)}
	ofAcme, _ := accept("acme")
	assert.Empty(f, must(f.MatchOrKeep(f.Context(), "globex", "t", "job-1", outcome)))
	_, use := accept("initech")
	assert.Zero(f, use)
	_, use = accept("globex")
	assert.Equal(f, need.KeyUse{Early: []call.CalledBack{outcome}}, use)
	if found := must(f.MatchOrKeep(f.Context(), "acme", "t", "job-1", outcome)); assert.Len(f, found, 1) {
		assert.Equal(f, ofAcme, found[0].Task)
	}
	assert.Len(f, must(f.MatchOrKeep(f.Context(), "", "t", "job-1", outcome)), 2, "with no tenant, the key is ambiguous")
}
