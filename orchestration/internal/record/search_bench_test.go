package record

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

var (
	searchedTasks = flag.Int("bench.tasks", 1_000_000, "how many tasks BenchmarkSearch looks through")
	searchEpoch   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// BenchmarkSearch goes on until it has 50 tasks or has seen all. What is rare is in the oldest task alone.
func BenchmarkSearch(b *testing.B) {
	day := TaskFilter{Until: searchEpoch.Add(10_000 * time.Second)}
	for name, address := range map[string]func(*testing.B) string{
		"SQLite":     func(b *testing.B) string { return "sqlite:" + filepath.Join(b.TempDir(), "record.db") },
		"PostgreSQL": func(b *testing.B) string { return postgres.URL(postgres.Start(b).Address) },
	} {
		b.Run(name, func(b *testing.B) {
			store := must(Open(b.Context(), address(b)))
			defer store.Close()
			fillForSearch(b.Context(), store, *searchedTasks)
			for _, c := range []struct {
				name  string
				among TaskFilter
				by    Search
			}{
				{"dates", day, Search{}}, {"common word", TaskFilter{}, Search{Text: "shoes"}},
				{"common tool", TaskFilter{}, Search{Tool: "refund"}}, {"rare tool", TaskFilter{}, Search{Tool: "close_account"}},
				{"common decision", TaskFilter{}, Search{Decision: "approved"}}, {"rare decision", TaskFilter{}, Search{Decision: "rejected"}},
				{"rare user", TaskFilter{}, Search{UserPart: "user1@"}},
				{"rare word among 10,000", day, Search{Text: "#1#"}}, {"rare word", TaskFilter{}, Search{Text: "#1#"}},
			} {
				b.Run(c.name, func(b *testing.B) { measureSearch(b, store, c.among, c.by) })
			}
		})
	}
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

// fillForSearch starts a task a second, each with the twelve events of one call. Every tenth has an approved refund too.
func fillForSearch(ctx context.Context, store *Store, tasks int) {
	hex := "printf('%012x', ?)"
	if store.barrier != "" {
		hex = "lpad(to_hex(?), 12, '0')"
	}
	id := "'task_' || " + strings.Replace(hex, "?", fmt.Sprintf("%d + CAST(i AS BIGINT) * 1000", searchEpoch.UnixMilli()), 1) + " || '70008000000000000000'"
	numbered := fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d), t AS (SELECT i, %s AS id FROM n) ", tasks, id)
	var events []string
	for seq, event := range [][3]string{
		{"message", "", `"text":"The sole of my new shoes came loose after a week. Can you help me with order #N#, please?","by":"shop"`},
		{"model.request", "", `"round":1,"model":{"name":"default","provider":"openai","model":"m"},"agent_version":1,"tools":{"get_order":1,"refund":1},"through":1`},
		{"model.reply", "", `"round":1,"calls":[{"id":"call_0","tool":"get_order","arguments":"{}"}],"usage":{"input_tokens":900,"output_tokens":50}`},
		{"call.proposed", "get_order", `"tool":"get_order","tool_version":1,"effect":"read","arguments":{"order_id":4711}`},
		{"call.queued", "get_order", `"tool":"get_order","attempt":1`},
		{"attempt.started", "get_order", `"tool":"get_order","attempt":1,"worker":"worker-1"`},
		{"attempt.ended", "get_order", `"tool":"get_order","attempt":1,"outcome":"succeeded"`},
		{"call.result", "get_order", `"tool":"get_order","result":{"order_id":4711,"status":"delivered","items":[{"product":"Trail Runner","size":42,"price":129}]}`},
		{"model.request", "", `"round":2,"model":{"name":"default","provider":"openai","model":"m"},"agent_version":1,"tools":{"get_order":1,"refund":1},"through":8`},
		{"model.reply", "", `"round":2,"text":"I am sorry about that. A new pair is on its way to you, and you can keep the old one.","usage":{"input_tokens":990,"output_tokens":30}`},
		{"answer", "", `"output":"I am sorry about that. A new pair is on its way to you, and you can keep the old one."`},
		{"task.completed", "", ""},
	} {
		audited := event[0] == "message" || event[0] == "call.proposed" || event[0] == "call.result"
		events = append(events, fmt.Sprintf(`SELECT %[1]d AS seq, '%[2]s' AS type, '%[3]s' AS tool, %[5]t AS audited,
			'{"seq":%[1]d,"type":"%[2]s","time":"2026-01-01T00:00:00.000000Z","data":{%[4]s}}' AS doc`, seq+1, event[0], event[1], event[2], audited))
	}
	const (
		intoEvents = "INSERT INTO events (task, seq, type, parent, digest, hash, at, tool, person, doc, tenant) "
		intoCalls  = "INSERT INTO calls (id, task, tool, arguments, identity, state, changed_at, doc, tenant) "
		write      = "CASE WHEN i = 1 THEN 'close_account' ELSE 'refund' END"
		withWrite  = " FROM t WHERE i = 1 OR i % 10 = 0"
	)
	hash, padding := "'"+digest("")+"'", strings.Repeat("x", 600)
	for _, statement := range []string{
		`INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc, tenant)
			SELECT id, 'a', 'user' || i || '@example.com', 'shop', '', FALSE, 'completed', FALSE, '{"id":"' || id || '","salt":"` + padding + `"}', 'acme' FROM t`,
		intoEvents + "SELECT id, seq, type, '', " + hash + ", " + hash + `, CASE WHEN audited THEN i END, tool, '', replace(doc, '#N#', '#' || i || '#'), 'acme'
			FROM t CROSS JOIN (` + strings.Join(events, " UNION ALL ") + ") AS e",
		intoEvents + "SELECT id, 13, 'call.proposed', '', '', '', i, " + write + ", '', '{}', 'acme'" + withWrite,
		intoCalls + "SELECT id, id, 'get_order', '', '', 'ended', 0, '{}', 'acme' FROM t",
		intoCalls + "SELECT id || 'w', id, " + write + ", '', '', 'ended', 0, '{}', 'acme'" + withWrite,
		`INSERT INTO requests (id, task, kind, status, played, doc, tenant) SELECT id, id, 'approval', CASE WHEN i = 1 THEN 'rejected' ELSE 'approved' END,
			FALSE, '{"task":"' || id || '","tool":"' || ` + write + ` || '"}', 'acme'` + withWrite,
	} {
		must(store.db.ExecContext(ctx, numbered+statement))
	}
	if store.barrier != "" {
		must(store.db.ExecContext(ctx, "ANALYZE"))
	}
}
