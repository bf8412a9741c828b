package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// pastActivity returns SQL that spreads made-up tasks over the last 29 days, and leaves their counts for the sweep to add up.
// They are of 20 agents and 100 tenants, and one in 50 waits. Each has one event, and the doc of the first real task.
func pastActivity(tasks int) []string {
	const past = 29 * 24 * time.Hour
	numbers := fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) ", tasks-1)
	id, tenant := "'task_00' || (1000000000 + n)", "'tenant-' || (n % 100)"
	return []string{
		`INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc, tenant) ` + numbers +
			`SELECT ` + id + `, 'agent-' || (n % 20), '', 'test', '', FALSE, CASE WHEN n % 50 = 0 THEN 'waiting' ELSE 'completed' END, FALSE,
			(SELECT doc FROM tasks ORDER BY id LIMIT 1), ` + tenant + ` FROM numbers`,
		`INSERT INTO events (task, seq, type, parent, digest, hash, tool, person, doc, tenant, counts_at, counts) ` + numbers +
			`SELECT ` + id + `, 1, 'task.completed', '', '', '', '', '', '{}', ` + tenant +
			fmt.Sprintf(", %d + n * %d, ", time.Now().Add(-past-time.Hour).UnixMicro(), past.Microseconds()/int64(tasks)) +
			`'{"agent":"agent-' || (n % 20) || '","events":{"started":1,"attempts":2,"approvals":1,' ||
			CASE WHEN n % 13 = 0 THEN '"failed":1,"model_errors":2' WHEN n % 17 = 0 THEN '"cancelled":1,"holds":1' ELSE '"completed":1,"failed_attempts":' || (n % 7 / 6) END ||
			'},"decisions":{"' || (60 + n * n % 37) || '":{"n":1,"ms":' || (33000 + (n * n % 37) * 20000) ||
			'}},"usage":{"input_tokens":' || (900 + n * n % 2003) || ',"output_tokens":310,"cost":0.00' || (100 + n * n % 797) || '}}' FROM numbers`,
		"UPDATE activity_progress SET began = 1, summed_until = 0",
		"DELETE FROM activity_sums",
	}
}

func (w *world) executeOnSQLite(statements ...string) {
	db, err := sql.Open("sqlite", filepath.Join(w.data, "callyard.db"))
	require.NoError(w.t, err)
	defer db.Close()
	for _, statement := range statements {
		_, err = db.Exec(statement)
		require.NoError(w.t, err)
	}
}

func (w *world) overviewOf(period string) api.Overview {
	overview, err := w.Overview(w.ctx, client.OverviewFilter{Period: period})
	require.NoError(w.t, err)
	return overview
}
