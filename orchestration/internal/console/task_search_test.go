package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// A page of a search looks at 64 tasks, so that no test depends on its speed.
func init() { query.SearchTime = 0 }

func tasksOn(shown page) (ids []string) {
	for _, match := range regexp.MustCompile(`<tr id="(task_\w+)"`).FindAllStringSubmatch(shown.html, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func askFor(r *testreplica.Replica, key, user, input string) string {
	task := testreplica.NewTask(input)
	task.User = user
	return r.Must(r.As(key).Submit(r.Ctx, task)).ID
}

func TestTasksAreSearchedInTheConsoleAndTheAPIAlike(t *testing.T) {
	r := startShop(t)
	refused := askFor(r, "root", "Ada.Lovelace@example.com", `find {"order":4711} & find {"order":4712}`+"\n"+largeRefund)
	signedIn(r, "cfo").post("/requests/"+r.OpenRequest(refused).ID, "decision", "reject", "comment", "Слишком много")
	other := askFor(r, "app", "li", "Is order 4711 100% ready?")
	r.Output(refused)
	r.Output(other)
	root, today := signedIn(r, "root"), r.Await(refused, api.Completed).CreatedAt.UTC()
	for asked, c := range map[string]struct {
		filter client.TaskFilter
		want   []string
	}{
		"text=4711":                     {client.TaskFilter{Text: "4711"}, []string{other, refused}},
		"text=%25":                      {client.TaskFilter{Text: "%"}, []string{other}},
		"text=слишком+de02":             {client.TaskFilter{Text: "слишком de02"}, []string{refused}},
		"user=lovelace":                 {client.TaskFilter{UserContains: "lovelace"}, []string{refused}},
		"tool=refund":                   {client.TaskFilter{Tool: "refund"}, []string{refused}},
		"tool=refund&decision=rejected": {client.TaskFilter{Tool: "refund", Decision: api.Rejected}, []string{refused}},
		"tool=find&decision=rejected":   {client.TaskFilter{Tool: "find", Decision: api.Rejected}, nil},
		"decision=approved":             {client.TaskFilter{Decision: api.Approved}, nil},
		"from=2200-01-01":               {client.TaskFilter{Since: today.Add(time.Hour)}, nil},
		"to=2020-01-01":                 {client.TaskFilter{Until: today.Add(-time.Hour)}, nil},

		"user=ada&from=" + today.Format(time.DateOnly) + "&to=" + today.Format(time.DateOnly): {client.TaskFilter{UserContains: "ada"}, []string{refused}},
	} {
		values, err := url.ParseQuery(asked)
		require.NoError(t, err)
		assert.Equal(t, c.want, tasksOn(root.get("/tasks?"+values.Encode())), asked)
		var listed []string
		for _, task := range testreplica.All(r, r.Tasks(r.Ctx, c.filter)) {
			listed = append(listed, task.ID)
		}
		assert.Equal(t, c.want, listed, asked)
	}
	assert.Equal(t, "/tasks/"+refused, root.get("/tasks?text=+"+refused).Request.URL.Path)
	assert.Contains(t, root.get("/tasks?from=yesterday").html, `"yesterday" is not a date`)
	assert.Equal(t, http.StatusUnprocessableEntity, root.get("/tasks?text="+strings.Repeat("a", 1001)).StatusCode)

	t.Log("a row says what its task did")
	row := root.get("/tasks?user=ada").html
	assert.Contains(t, row, `<code>find</code> ×2</li><li class="not_run"><code>refund</code> not run`)
	assert.Contains(t, row, "<small>results: ")

	t.Log("a submitter finds only their own, and nobody finds what is erased")
	assert.Equal(t, []string{other}, tasksOn(signedIn(r, "app").get("/tasks?text=4711")))
	assert.Empty(t, tasksOn(signedIn(r, "app").get("/tasks?text="+refused)))
	assert.Len(t, testreplica.All(r, r.As("app").Tasks(r.Ctx, client.TaskFilter{Text: "4711"})), 1)
	r.Must(r.Erase(r.Ctx, refused))
	for _, asked := range []string{"text=de02", "user=ada"} {
		assert.Contains(t, root.get("/tasks?"+asked).html, "No tasks match", asked)
	}
}

func TestASearchSaysHowFarItHasLooked(t *testing.T) {
	r := startShop(t)
	oldest, root := r.Ask("A needle"), signedIn(r, "root")
	r.Output(oldest)
	statementsOfList := func() int64 {
		before := r.Record.Work().Statements
		root.get("/tasks")
		return r.Record.Work().Statements - before
	}
	forOne := statementsOfList()
	for range 70 {
		r.Output(r.Must(r.Submit(r.Ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: "Hay"}, Origin: api.Origin{DryRun: true}})).ID)
	}
	assert.Less(t, statementsOfList(), forOne+25, "no row has a query of its own")

	first := root.get("/tasks?text=needle")
	assert.Empty(t, tasksOn(first))
	assert.Contains(t, first.html, "Older ones may match too")
	assert.NotContains(t, first.html, "No tasks match")
	further := regexp.MustCompile(`id="further" class="button" href="(.*?)"`).FindStringSubmatch(first.html)
	require.NotNil(t, further)
	assert.Equal(t, []string{oldest}, tasksOn(root.get(further[1])))

	_, answer := r.Do("GET /v1/tasks?text=needle", "")
	assert.Regexp(t, `"items":\[\],"next":"task_\w+","searched_to":"2`, answer)
	assert.Len(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{Text: "needle"})), 1)
}
