package record

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// BenchmarkListsOfATenant reads the first page of each list, for a tenant with a thousandth of the rows and for one with the rest.
func BenchmarkListsOfATenant(b *testing.B) {
	const tasks = 200_000
	page := Page{Limit: 50}
	lists := map[string]func(context.Context, *Store){
		"tasks":           func(ctx context.Context, s *Store) { must(s.Tasks(ctx, TaskFilter{}, page)) },
		"tasks by status": func(ctx context.Context, s *Store) { must(s.Tasks(ctx, TaskFilter{Status: "waiting"}, page)) },
		"tasks by user":   func(ctx context.Context, s *Store) { must(s.Tasks(ctx, TaskFilter{User: "7"}, page)) },
		"tasks by agent":  func(ctx context.Context, s *Store) { must(s.Tasks(ctx, TaskFilter{Agent: "a"}, page)) },
		"own tasks":       func(ctx context.Context, s *Store) { must(s.Tasks(ctx, TaskFilter{Submitters: []string{"app"}}, page)) },
		"rare submitter": func(ctx context.Context, s *Store) {
			must(s.Tasks(ctx, TaskFilter{Submitters: []string{"rare"}}, page))
		},
		"rare tool": func(ctx context.Context, s *Store) { must(s.Audit(ctx, AuditFilter{Tool: "rare"}, page)) },
		"requests":  func(ctx context.Context, s *Store) { must(s.Requests(ctx, RequestFilter{Status: "open"}, page)) },
		"inbox": func(ctx context.Context, s *Store) {
			must(s.Candidates(ctx, RequestFilter{Status: "open"}, []string{"approval", "outcome"}, []string{"approver"}, page))
		},
		"inbox by tool": func(ctx context.Context, s *Store) {
			must(s.Candidates(ctx, RequestFilter{Status: "open", Tool: "t7"}, []string{"approval", "outcome"}, []string{"approver"}, page))
		},
		"inbox by rare agent": func(ctx context.Context, s *Store) {
			must(s.Candidates(ctx, RequestFilter{Status: "open", Agent: "rare"}, []string{"approval", "outcome"}, []string{"approver"}, page))
		},
		"requests by tool": func(ctx context.Context, s *Store) {
			must(s.Requests(ctx, RequestFilter{Status: "open", Tool: "t7"}, page))
		},
		"audit":         func(ctx context.Context, s *Store) { must(s.Audit(ctx, AuditFilter{}, page)) },
		"audit by tool": func(ctx context.Context, s *Store) { must(s.Audit(ctx, AuditFilter{Tool: "t"}, page)) },
		"calls":         func(ctx context.Context, s *Store) { must(s.Calls(ctx, CallFilter{}, page)) },
		"attempts":      func(ctx context.Context, s *Store) { must(s.AttemptEvents(ctx, "t", 50)) },
		"one task": func(ctx context.Context, s *Store) {
			must(s.CallsSince(ctx, "task_1000007", 0))
			must(s.RequestsOf(ctx, "task_1000007"))
			must(s.Audit(ctx, AuditFilter{Task: "task_1000007"}, page))
		},
	}
	for name, address := range map[string]func(*testing.B) string{
		"SQLite":     func(b *testing.B) string { return "sqlite:" + filepath.Join(b.TempDir(), "record.db") },
		"PostgreSQL": func(b *testing.B) string { return postgres.URL(postgres.Start(b).Address) },
	} {
		b.Run(name, func(b *testing.B) {
			store := must(Open(b.Context(), address(b)))
			defer store.Close()
			fillTwoTenants(b.Context(), store, tasks)
			for list, read := range lists {
				for _, tenant := range []string{"small", "large"} {
					b.Run(list+"/"+tenant, func(b *testing.B) {
						for b.Loop() {
							read(tenancy.Only(b.Context(), tenant), store)
						}
					})
				}
			}
		})
	}
}

// fillTwoTenants gives each task a call, an open request and two events.
func fillTwoTenants(ctx context.Context, store *Store, tasks int) {
	const event = `INSERT INTO events (task, seq, type, parent, digest, hash, at, tool, person, doc, tenant)
		SELECT id, %d, %s, '', '', '', %s, 't', '', '{"type":"message","data":{}}', tenant FROM tasks`
	statements := []string{
		fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc, tenant)
			SELECT 'task_' || (1000000 + i), 'a', CAST(i %% 9973 AS TEXT), 'app', '', FALSE, 'waiting', FALSE, '{}',
			CASE WHEN i %% 1000 = 0 THEN 'small' ELSE 'large' END FROM n`, tasks),
		`INSERT INTO calls (id, task, tool, arguments, identity, state, changed_at, doc, tenant) SELECT id, id, 't', '', '', 'ended', 0, '{}', tenant FROM tasks`,
		`INSERT INTO requests (id, task, kind, status, played, doc, tenant, tool, agent)
			SELECT id, id, 'approval', 'open', FALSE, '{}', tenant, 't' || end_user, agent FROM tasks`,
		fmt.Sprintf(event, 1, "'message'", "CAST(substr(id, 6) AS BIGINT)"),
		fmt.Sprintf(event, 2, "'attempt.ended'", "NULL"),
	}
	if store.barrier != "" {
		statements = append(statements, "ANALYZE")
	}
	for _, statement := range statements {
		must(store.db.ExecContext(ctx, statement))
	}
}
