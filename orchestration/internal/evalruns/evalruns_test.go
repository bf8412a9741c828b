package evalruns_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const file = `
models: {default: {base_url: SCRIPTED, model: scripted}}
agents: {a: {}}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: ci, key: ci, roles: [evaluator]}
    - {name: rival, key: rival, roles: [evaluator]}
    - {name: audrey, key: audrey, roles: [auditor]}
    - {name: ci, key: acme, roles: [evaluator], tenant: acme}
`

// failing is a report with a case for each task, which quotes it.
func failing(tasks ...string) api.NewEvalRun {
	var cases []string
	for i, task := range tasks {
		cases = append(cases, fmt.Sprintf(`{"name":"case %d","trials":[{"verdict":"failed","task":%q,"misses":[{"actual":"quote %[1]d"}]}]}`, i, task))
	}
	return api.NewEvalRun{Report: []byte(`{"suite":"s","repeat":1,"build":9007199254740993,"models":[{"cases":[` + strings.Join(cases, ",") + `]}]}`)}
}

func evaluate(r *testreplica.Replica, key, user string) string {
	task := testreplica.NewTask("hello")
	task.User, task.Evaluation = user, &api.Evaluation{}
	return r.Must(r.As(key).Submit(r.Ctx, task, client.Wait(time.Minute))).ID
}

func store(r *testreplica.Replica, key string, in api.NewEvalRun) api.EvalRun {
	run, err := r.As(key).StoreEvalRun(r.Ctx, in)
	require.NoError(r.T, err)
	return run
}

func TestQuotesGoWithTheirTasks(t *testing.T) {
	for name, database := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "callyard.db") },
		"PostgreSQL": func(t *testing.T) string { return postgres.URL(postgres.Start(t).Address) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quotesGoWithTheirTasks(t, database(t))
		})
	}
}

func quotesGoWithTheirTasks(t *testing.T, database string) {
	r := testreplica.StartOn(t, database, file, scripted.AsTold)
	erasedBefore := evaluate(r, "ci", "")
	r.Must(r.Erase(r.Ctx, erasedBefore))
	run := store(r, "ci", failing(evaluate(r, "ci", "ada"), evaluate(r, "ci", "bob"), erasedBefore, evaluate(r, "rival", ""), evaluate(r, "acme", ""), "task_unknown"))
	quotes := func(want ...int) {
		t.Helper()
		got, err := r.EvalRun(r.Ctx, run.ID)
		require.NoError(t, err)
		assert.Equal(t, len(want), strings.Count(string(got.Report), "quote "), "%s", got.Report)
		assert.Equal(t, 6-len(want), strings.Count(string(got.Report), `"erased":true`))
		for _, number := range want {
			assert.Contains(t, string(got.Report), fmt.Sprint("quote ", number))
		}
		assert.Contains(t, string(got.Report), `"build":9007199254740993`)
		assert.Equal(t, api.EvalRate{Of: 6}, got.Models[0].Passed)
	}
	quotes(0, 1)
	_, err := r.EraseUser(r.Ctx, "ada")
	require.NoError(t, err)
	quotes(1)

	sweeper, err := record.Open(r.Ctx, database)
	require.NoError(t, err)
	defer sweeper.Close()
	require.Eventually(t, func() bool { // a task is idle only once it has parked
		assert.NoError(t, sweeper.DeleteIdle(r.Ctx, time.Now()))
		left, err := sweeper.EvalQuotes(r.Ctx, run.ID)
		return err == nil && len(left) == 0
	}, time.Minute, 20*time.Millisecond)
	quotes()
	later := store(r, "ci", failing("task_unknown"))
	require.NoError(t, sweeper.DeleteOldEvalRuns(r.Ctx, later.CreatedAt))
	assert.Equal(t, []api.EvalRun{later}, testreplica.All(r, r.EvalRuns(r.Ctx, client.EvalRunFilter{Suite: "s"})))
}

func TestARunIsItsOwnersAndItsTenants(t *testing.T) {
	r := testreplica.StartWithModels(t, file, scripted.AsTold)
	first, second, acme := store(r, "ci", failing("a")), store(r, "ci", failing("a", "b")), store(r, "acme", failing("a"))
	all := []api.EvalRun{acme, second, first}
	for key, want := range map[string][]api.EvalRun{"root": all, "audrey": all, "rival": nil, "acme": {acme}} {
		assert.Equal(t, want, testreplica.All(r, r.As(key).EvalRuns(r.Ctx, client.EvalRunFilter{})), key)
	}
	for _, key := range []string{"rival", "acme"} {
		_, getErr := r.As(key).EvalRun(r.Ctx, first.ID)
		_, compareErr := r.As(key).CompareEvalRuns(r.Ctx, first.ID, store(r, key, failing("a")).ID)
		_, deleteErr := r.As(key).DeleteEvalRun(r.Ctx, first.ID)
		for _, err := range []error{getErr, compareErr, deleteErr} {
			assert.ErrorIs(t, err, contracts.NotFound, key)
		}
	}
	compared, err := r.As("audrey").CompareEvalRuns(r.Ctx, first.ID, second.ID)
	require.NoError(t, err)
	assert.Equal(t, []api.CaseChange{{Case: "case 1", Change: "added", Now: api.EvalRate{Of: 1}, Regression: true, Task: "b"}}, compared.Models[0].Changed)

	_, err = r.As("ci").DeleteEvalRun(r.Ctx, first.ID)
	require.NoError(t, err)
	_, err = r.EvalRun(r.Ctx, first.ID)
	assert.ErrorIs(t, err, contracts.NotFound)

	large := failing("a")
	large.Report = []byte(strings.Replace(string(large.Report), "quote", strings.Repeat("x", 7<<20), 1))
	store(r, "ci", large)
	large.Report = []byte(strings.Replace(string(large.Report), "case 0", strings.Repeat("x", 1<<20), 1))
	_, err = r.StoreEvalRun(r.Ctx, large)
	assert.ErrorIs(t, err, contracts.TooLarge)
}
