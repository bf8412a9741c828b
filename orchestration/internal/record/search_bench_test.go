package record

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/activity"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

var (
	searchedTasks = flag.Int("bench.tasks", 1_000_000, "how many tasks BenchmarkSearch looks through")
	searchEpoch   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// BenchmarkSearch goes on until it has 50 tasks or has seen all. It also times the other pages that a million tasks could slow down.
func BenchmarkSearch(b *testing.B) {
	for name, address := range map[string]func(*testing.B) string{
		"SQLite":     func(b *testing.B) string { return "sqlite:" + filepath.Join(b.TempDir(), "record.db") },
		"PostgreSQL": func(b *testing.B) string { return postgres.URL(postgres.Start(b).Address) },
	} {
		b.Run(name, func(b *testing.B) {
			store := must(Open(b.Context(), address(b)))
			defer store.Close()
			fillForSearch(b.Context(), store, *searchedTasks)
			measureIndexing(b, store)
			measureSearches(b, store)
			measureOtherPages(b, store)
		})
	}
}

func measureIndexing(b *testing.B, store *Store) {
	began := time.Now()
	require.NoError(b, indexTasks(b.Context(), store))
	took, size := time.Since(began), "SELECT sum(pgsize) FROM dbstat WHERE aggregate = TRUE AND name IN (SELECT name FROM sqlite_schema WHERE tbl_name LIKE 'search%')"
	if store.barrier != "" {
		must(store.db.ExecContext(b.Context(), "VACUUM ANALYZE tasks, search_entries")) // as autovacuum would
		size = "SELECT pg_total_relation_size('search_entries')"
	}
	fmt.Printf("%s: indexed in %s, into %d MB\n", b.Name(), took, must(all(b.Context(), store.Reader, column[int64], size))[0]/1e6)
}

// What is rare is in the oldest task alone, and what is old in the oldest twentieth.
func measureSearches(b *testing.B, store *Store) {
	shown := TaskFilter{Evaluation: new(false)} // as the console asks
	for _, c := range []struct {
		name  string
		among TaskFilter
		by    Search
	}{
		{"list", shown, Search{}}, {"dates", TaskFilter{Until: searchEpoch.Add(10_000 * time.Second)}, Search{}},
		{"common word", shown, Search{Text: "shoes"}}, {"common tool", shown, Search{Tool: "refund"}}, {"common decision", shown, Search{Decision: "approved"}},
		{"rare tool", shown, Search{Tool: "close_account"}}, {"rare decision", shown, Search{Decision: "rejected"}},
		{"rare user", shown, Search{UserPart: "user1@"}}, {"rare word", shown, Search{Text: "#1#"}}, {"rare number", shown, Search{Text: "1007919"}},
		{"rare among common", TaskFilter{Status: "completed", Agent: "a"}, Search{Text: "shoes delivered 1007919", UserPart: "@example.com", Tool: "get_order"}},
		{"old word", shown, Search{Text: "blackfriday"}},
	} {
		b.Run(c.name, func(b *testing.B) { measureSearch(b, store, c.among, c.by) })
	}
}

func measureOtherPages(b *testing.B, store *Store) {
	ctx, end := tenancy.Only(b.Context(), "acme"), searchEpoch.Add(time.Duration(*searchedTasks)*time.Second+time.Hour)
	require.NoError(b, store.SumActivity(b.Context(), end))
	b.Run("overview", func(b *testing.B) {
		period := must(activity.PeriodUntil("month", end))
		for b.Loop() {
			waiting, _, err := store.WaitingByAgent(ctx)
			require.NoError(b, err)
			require.EqualValues(b, *searchedTasks, period.Overview(must(store.Activity(ctx, period)).Entries, waiting).All.Total.Started)
		}
	})
	b.Run("evaluations", func(b *testing.B) {
		for b.Loop() {
			require.Empty(b, must(store.Tasks(ctx, TaskFilter{Evaluation: new(true)}, Page{Limit: 50})).Items)
		}
	})
	b.Run("inbox", func(b *testing.B) {
		for b.Loop() {
			require.NotEmpty(b, must(store.Candidates(ctx, RequestFilter{}, []string{"approval", "question"}, []string{"lead"}, Page{Limit: 50})).Items)
		}
	})
}

func measureSearch(b *testing.B, store *Store, among TaskFilter, by Search) {
	var slowest time.Duration
	for b.Loop() {
		page := Page{Limit: 50}
		for more := true; more; more = page.Cursor != "" && page.Limit > 0 {
			began := time.Now()
			list := must(store.SearchTasks(tenancy.Only(b.Context(), "acme"), among, by, page, time.Second))
			page, slowest = Page{list.Next, page.Limit - len(list.Items)}, max(slowest, time.Since(began))
		}
		if page.Limit == 50 {
			b.Fatal("it has found nothing")
		}
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "ms/slowest-page")
}
