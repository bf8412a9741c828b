package e2e

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestTasksAreSearchedOnTheCommandLine(t *testing.T) {
	w := start(t, oneAgent, scripted.AsTold)
	w.worker("refund")
	ada := w.submitFor("Ada.Lovelace@example.com", `refund {"order":"#W123"}`)
	w.cli("reject", w.request(ada).ID)
	between := w.reaches(ada, api.Completed).UpdatedAt
	irina := w.submitFor("Ирина", `refund {"order":"#W124"}`)
	w.cli("approve", w.request(irina).ID)
	w.output(irina)
	at, both := between.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339Nano), []string{irina, ada}
	for flags, want := range map[string][]string{
		"--user-contains LOVELACE": {ada}, "--user-contains ири": {irina}, "--user-contains %": nil,
		"--decision rejected": {ada}, "--decision approved --tool refund": {irina}, "--decision expired": nil,
		"--since " + at: {irina}, "--until " + at: {ada}, "--since 1h": both, "--until 1h": nil, "--until 2026-03-01": nil,
		"#w12 --user-contains @example --decision rejected --since 2026-03-01 --until 2200-01-01": {ada},
	} {
		assert.Equal(t, want, regexp.MustCompile(`task_\w+`).FindAllString(w.cli(strings.Fields("tasks "+flags)...), -1), flags)
	}
	for flags, want := range map[string]string{"--decision denied": "approved, rejected", "--since yesterday": `"yesterday" is not a time`} {
		code, output := w.finish("callyard", strings.Fields("--server "+w.API+" tasks "+flags)...)
		assert.NotZero(t, code)
		assert.Contains(t, output, want)
		t.Log(output)
	}

	t.Log("a sweep indexes a task that was stored long ago")
	w.Stop()
	w.executeOnSQLite(`INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc)
		VALUES ('task_001', 'a', 'grace', 'dev', '', FALSE, 'completed', FALSE, '{"id":"task_001"}')`)
	w.boot()
	db, err := sql.Open("sqlite", filepath.Join(w.data, "callyard.db")+"?_pragma=busy_timeout(60000)")
	require.NoError(t, err)
	defer db.Close()
	w.eventually(func() bool {
		return db.QueryRow("SELECT task FROM search_entries WHERE task = 'task_001'").Scan(new(string)) == nil
	})
	assert.Contains(t, w.cli("tasks", "--user-contains", "race"), "task_001")
}
