package record

import (
	"context"
	"strconv"
	"strings"

	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// mostCandidates is up to how many tasks are fetched by the index. What more of them have soon fills a page anyway.
const mostCandidates = 100_000

// indexSQL is where the two databases' indexes differ: SQLite has FTS5, and PostgreSQL a GIN index over an array.
type indexSQL struct {
	// spell writes terms for an entry or a query.
	spell func(terms) string
	// having follows FROM, for the entries that have all the terms %s, or anySearch.
	having string
	// among requires an id from the query %s, so that the tasks are fetched by those ids and not filtered by them.
	among string
	// entries follows SELECT, to make rows of a JSON object that has each task's terms.
	entries string
	// lockIfFree ends a query.
	lockIfFree string
}

var sqliteIndex = indexSQL{
	spell: func(t terms) string { return t.join(36, " ") },
	// SQLite leaves out a LEFT JOIN where it only counts.
	having:  "search_index LEFT JOIN search_entries ON number = search_index.rowid WHERE search_index MATCH '(' || %s || ') OR 0'",
	among:   "id IN (%s)",
	entries: "key, tenant, value FROM json_each($1) CROSS JOIN tasks WHERE tasks.id = key",
}

var postgresIndex = indexSQL{
	spell: func(t terms) string { return "{" + t.join(10, ",") + "}" },
	// Where the extension intarray is installed, a bare @> would be its operator, which the index does not serve.
	having:     "search_entries WHERE (terms OPERATOR(pg_catalog.@>) CAST(%s AS INTEGER[]) OR terms OPERATOR(pg_catalog.@>) '{0}')",
	among:      "id = ANY (ARRAY(%s))",
	entries:    "key, (SELECT tenant FROM tasks WHERE id = key), CAST(value AS INTEGER[]) FROM json_each_text($1)",
	lockIfFree: " FOR NO KEY UPDATE SKIP LOCKED",
}

func (t terms) join(base int, separator string) string {
	var joined []byte
	for _, term := range t {
		joined = append(strconv.AppendUint(joined, uint64(term), base), separator...)
	}
	return strings.TrimSuffix(string(joined), separator)
}

// narrowByIndex confines a filter to the tasks that the index names and those that it does not have yet, unless they are too many.
// One statement reads both, so no task can slip from one to the other unseen.
func (r Reader) narrowByIndex(ctx context.Context, f *filter, by Search) (narrowed bool, _ error) {
	wanted := by.terms(tenancy.Of(ctx).Tenant)
	if len(wanted) == 0 {
		return false, nil
	}
	const notInIndex = "tasks WHERE NOT in_index"
	spelled := r.index.spell(wanted)
	left, err := r.countUpTo(ctx, mostCandidates+1, notInIndex)
	if err != nil || left > mostCandidates {
		return false, err
	}
	named, err := r.countUpTo(ctx, mostCandidates+1-left, r.index.having, spelled)
	if err != nil || left+named > mostCandidates {
		return false, err
	}
	f.require(strings.Replace(r.index.among, "%s", "SELECT task FROM "+r.index.having+" UNION ALL SELECT id FROM "+notInIndex, 1), spelled)
	return true, nil
}
