package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestEveryRouteChecksRights(t *testing.T) {
	r := startShop(t)
	task := r.Ask(largeRefund)
	request := r.OpenRequest(task)
	nobody, app, clerk, audrey := newVisitor(r), signedIn(r, "app"), signedIn(r, "clerk"), signedIn(r, "audrey")
	at, result := "/tasks/"+task, "/tasks/"+task+"/calls/"+request.Call+"/result"
	for route, want := range map[string][3]int{ // for another submitter, an approver without the role, and an auditor
		"GET /":                        {200, 200, 200},
		"GET /tools":                   {200, 200, 200},
		"GET /tasks":                   {200, 403, 200},
		"GET /tasks/new":               {200, 403, 403},
		"GET " + at:                    {404, 403, 200},
		"GET " + at + "/live":          {404, 403},
		"GET " + result:                {404, 403},
		"GET /requests/" + request.ID:  {404, 200, 200},
		"POST /requests/" + request.ID: {404, 403, 403},
		"POST /tasks":                  {403, 403, 403},
		"POST " + at + "/messages":     {404, 403, 403},
		"POST " + at + "/cancel":       {404, 403, 403},

		"POST " + at + "/reminders/r/cancel": {404, 403, 403},
		"GET /definitions":                   {403, 403, 200},
		"GET /definitions/agent/a":           {403, 403, 200},
		"GET /definitions/agent/~new":        {403, 403, 403},
		"POST /definitions/agent":            {403, 403, 403},
		"POST /definitions/agent/a/restore":  {403, 403, 403},
		"GET /playbooks":                     {403, 403, 200},
		"GET /playbooks/p":                   {403, 403, 404},
		"GET /playbooks/~new":                {403, 403, 403},
		"POST /playbooks":                    {403, 403, 403},
		"POST /playbooks/p/restore":          {403, 403, 403},
	} {
		method, path, _ := strings.Cut(route, " ")
		visit := (*visitor).get
		if method == http.MethodPost {
			visit = func(v *visitor, path string) page {
				return v.post(path, "decision", "approve", "agent", "other", "input", "Hi")
			}
			assert.Equal(t, http.StatusUnauthorized, visit(nobody, path).StatusCode, route)
		} else {
			assert.Equal(t, path, visit(nobody, path).Request.URL.Query().Get("next"), route)
		}
		for i, v := range []*visitor{app, clerk, audrey} {
			if want[i] != 0 {
				assert.Equal(t, want[i], visit(v, path).StatusCode, "%s, visitor %d", route, i)
			}
		}
	}
	assert.Empty(t, r.OpenRequest(task).Votes)
	assert.NotContains(t, app.get("/?show=all&decided="+request.ID).html+app.get("/tasks").html, "DE02")
	assert.NotContains(t, clerk.get("/").html, "DE02")
	assert.Contains(t, clerk.get("/?show=all").html, `needs the role "finance", which clerk lacks`)
	assert.Equal(t, "application/problem+json", nobody.get("/v1/nothing").Header.Get("Content-Type"))
	assert.Equal(t, http.StatusUnauthorized, audrey.get("/v1/tasks").StatusCode, "the API takes no cookie")
}

func TestAnEvaluationIsShownAsSuchAndToItsEvaluator(t *testing.T) {
	r := startShop(t)
	evaluation := testreplica.NewTask(`refund {"amount":1}`)
	evaluation.Evaluation = &api.Evaluation{Results: []api.CannedResult{{Tool: "refund", Result: []byte(`"canned"`)}}}
	played, ordinary := r.OpenRequest(r.Must(r.As("ci").Submit(r.Ctx, evaluation)).ID), r.OpenRequest(r.Ask(largeRefund))
	root, ci, other := signedIn(r, "root"), signedIn(r, "ci"), signedIn(r, "other")
	const badge = `<span class="badge">evaluation</span>`

	assert.Contains(t, ci.get("/tasks/"+played.Task).html, badge)
	assert.Contains(t, root.get("/?show=all").html, ordinary.ID)
	assert.NotContains(t, root.get("/?show=all").html, played.ID)
	for _, c := range []struct {
		who              *visitor
		path             string
		played, ordinary bool
	}{
		{root, "/tasks", false, true}, {root, "/tasks?evaluations=too", true, true}, {root, "/tasks?evaluations=only", true, false},
		{ci, "/", true, false}, {ci, "/tasks?evaluations=too", true, false}, {other, "/tasks", false, false},
	} {
		listed := c.who.get(c.path).html
		assert.Equal(t, []bool{c.played, c.played, c.ordinary},
			[]bool{strings.Contains(listed, played.Task), strings.Contains(listed, badge), strings.Contains(listed, ordinary.Task)}, c.path)
	}

	t.Log("an evaluator reaches their own evaluations, and nothing else")
	for v, request := range map[*visitor]api.Request{ci: ordinary, other: played} {
		at := "/tasks/" + request.Task
		for _, refused := range []page{
			v.get(at), v.get(at + "/live"), v.get(at + "/calls/" + request.Call + "/result"), v.get("/requests/" + request.ID),
			v.post(at+"/messages", "input", "Hi"), v.post(at + "/cancel"), v.post("/requests/"+request.ID, "decision", "approve"),
		} {
			assert.Equal(t, http.StatusNotFound, refused.StatusCode, refused.Request.URL.Path)
		}
	}
	assert.Equal(t, http.StatusForbidden, ci.post("/tasks", "agent", "a", "input", "Hi").StatusCode)
	assert.Contains(t, ci.get("/tasks/"+played.Task).html, "decides this alone")
	ci.post("/requests/"+played.ID, "decision", "approve")
	assert.Equal(t, "results: canned", r.Output(played.Task))
	assert.Equal(t, 3, strings.Count(root.get("/tools").html, "None yet"), "a canned attempt says nothing of the tool")
}
