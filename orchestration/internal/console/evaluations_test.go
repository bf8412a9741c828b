package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestStoredRunsAreListedShownComparedAndDeleted(t *testing.T) {
	r := startShop(t)
	store := func(label string, failing int) string {
		var cases []string
		for i := range 101 {
			trial := `{"verdict":"passed"}`
			if i == failing {
				trial = `{"verdict":"failed","misses":[{"expected":"a refund","actual":"<i>none"}]}`
			}
			cases = append(cases, fmt.Sprintf(`{"name":"case %d.","trials":[%s]}`, i, trial))
		}
		run, err := r.As("ci").StoreEvalRun(r.Ctx, api.NewEvalRun{Label: label, Report: []byte(`{"suite":"s","repeat":1,"models":[{"cases":[` + strings.Join(cases, ",") + `]}]}`)})
		require.NoError(t, err)
		return run.ID
	}
	before, now := store("before", 0), store("now", 100)
	ci, audrey, other := signedIn(r, "ci"), signedIn(r, "audrey"), signedIn(r, "other")
	assert.Contains(t, ci.get("/evaluations").html, "100/101 (99.0%)")
	assert.Contains(t, other.get("/evaluations").html, "No stored runs")

	shown := ci.get("/evaluations/" + now)
	assert.Contains(t, shown.html, "<i>none", "a failure is on the first page")
	assert.NotContains(t, shown.source, "<i>")
	assert.Contains(t, ci.get(linkNamed(t, shown.html, "Next page")).html, "case 99.")
	for _, path := range []string{linkNamed(t, shown.html, "Compare with"), "/evaluations/compare?run=" + now + "&run=" + before} {
		assert.Regexp(t, `(?s)1 regression\..*Newly failing.*case 100\..*Newly passing.*case 0\..*99 cases pass as often`, audrey.get(path).html)
	}
	assert.Contains(t, ci.get("/evaluations/compare?run="+now).html, "Tick exactly two")

	assert.NotContains(t, audrey.get("/evaluations/"+now).html, "Delete")
	assert.Equal(t, http.StatusForbidden, audrey.post("/evaluations/"+now+"/delete").StatusCode)
	assert.Equal(t, http.StatusNotFound, other.post("/evaluations/"+now+"/delete").StatusCode)
	assert.NotContains(t, ci.post("/evaluations/"+now+"/delete").html, now)
}

func TestARunShowsItsDenialsAndThatTheUserWasAModel(t *testing.T) {
	r := startShop(t)
	run, err := r.As("ci").StoreEvalRun(r.Ctx, api.NewEvalRun{Report: []byte(`{"suite":"s","repeat":2,"simulated_user":true,"models":[{"cases":[{"name":"c",
		"trials":[{"verdict":"passed"},{"verdict":"passed","denied_calls":1,"denials":[{"call":"refund","reason":"<i>Not yours."}]}]}]}]}`)})
	require.NoError(t, err)
	ci := signedIn(r, "ci")
	shown := ci.get("/evaluations/" + run.ID)
	assert.Regexp(t, `(?s)played by a model.*1 denied.*<i>Not yours`, shown.html)
	assert.NotContains(t, shown.source, "<i>")
	assert.Contains(t, ci.get("/evaluations").html, "the user was a model")
	assert.Contains(t, ci.get("/evaluations/compare?run="+run.ID+"&run="+run.ID).html, "played by a model")
}

func TestABareRunIsMarkedAndPaired(t *testing.T) {
	r := startShop(t)
	const bare = `{"model":"m","bare":true,"cases":[{"name":"c","trials":[{"verdict":"failed"}]}]}`
	const helped = `{"model":"m","cases":[{"name":"c","trials":[{"verdict":"passed"}]}]}`
	store := func(models string) string {
		run, err := r.As("ci").StoreEvalRun(r.Ctx, api.NewEvalRun{Report: []byte(`{"suite":"s","repeat":1,"models":[` + models + `]}`)})
		require.NoError(t, err)
		return run.ID
	}
	ci, alone, both := signedIn(r, "ci"), store(bare), store(bare+","+helped)
	assert.Contains(t, ci.get("/evaluations").html, "m, bare")
	assert.Contains(t, ci.get("/evaluations/"+alone).html, "m, bare")
	for _, path := range []string{"/evaluations/" + both, "/evaluations/compare?baseline=" + alone + "&run=" + both} {
		assert.Regexp(t, `(?s)Bare and through Callyard.*difference.*\+100\.0 points.*m, bare`, ci.get(path).html)
	}
}

func TestAnEvaluationOffersAMessageBoxOnlyIfItTakesMessages(t *testing.T) {
	r := testreplica.Start(t, shop+"\nsandbox: [find]\n", scripted.AsTold)
	r.AddTool("find", contracts.Read)
	tasks := map[string]bool{r.Must(r.Call(r.Ctx, api.NewCall{Tool: "find", Sandbox: "x"})).ID: false}
	for _, bare := range []bool{false, true} {
		task := testreplica.NewTask("Hello.")
		task.Evaluation = &api.Evaluation{Bare: bare}
		tasks[r.Must(r.Submit(r.Ctx, task)).ID] = !bare
	}
	root := signedIn(r, "root")
	for id, takes := range tasks {
		r.Await(id, api.Completed)
		assert.Equal(t, takes, strings.Contains(root.get("/tasks/"+id).source, "<textarea"))
		_, err := r.Send(r.Ctx, id, api.NewMessage{Input: "Again."})
		assert.Equal(t, takes, err == nil, err)
	}
}
