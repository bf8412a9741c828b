package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAToolsPageShowsItsVersionsAndWorkers(t *testing.T) {
	r := startShop(t)
	for _, most := range strings.Fields("1 2 3 4 5 6 7") {
		r.AddToolWith("ship", contracts.Write, `{"type":"object","properties":{"to":{"type":"object","properties":{"<zip>":{"type":"integer","maximum":`+most+`}}}}}`)
	}
	clerk := signedIn(r, "clerk")
	shown := clerk.get("/tools/ship")
	for _, want := range []string{"<zip>", "at most 7", "Version 7", "in force", "1 worker", "maximum: 2", "Older versions"} {
		assert.Contains(t, shown.html, want)
	}
	assert.NotContains(t, shown.source, "<zip>")
	assert.NotContains(t, shown.html, "Try it")
	assert.Contains(t, clerk.get("/tools/ship?versions=3").html, "maximum: 1")
	assert.Equal(t, http.StatusNotFound, clerk.get("/tools/shipp").StatusCode)
	assert.Len(t, testreplica.All(r, r.ToolVersions(r.Ctx, "ship")), 7)
	assert.Equal(t, 7, testreplica.All(r, r.ToolWorkers(r.Ctx, "ship"))[0].Version)
	for _, list := range []string{"versions", "workers", "failures"} {
		response, _ := r.Do("GET /v1/tools/shipp/"+list, "")
		assert.Equal(t, http.StatusNotFound, response.StatusCode, list)
	}

	assert.Contains(t, clerk.get("/tools").html, "None needed: a playbook")
	assert.Contains(t, clerk.get("/tools/fixed").html, "it needs no worker")
	r.AddTool("..", contracts.Read)
	assert.Contains(t, clerk.get("/tools").html, `href="/tools/~?name=.."`)
	assert.Contains(t, clerk.get("/tools/~?name=..").html, "<h1>..</h1>")
}

func TestFailuresFollowTheRightToReadTheirTasks(t *testing.T) {
	r := startShop(t)
	call := func(key string) string {
		return r.Must(r.As(key).Call(r.Ctx, api.NewCall{Tool: "find"}, client.Wait(time.Minute))).ID
	}
	succeeded := call("root")
	r.AnswerWith("find", func(int) contracts.Outcome { return contracts.Failed })
	var failed []string
	for range 11 {
		failed = append(failed, call("root"))
	}
	audrey := signedIn(r, "audrey")
	shown := audrey.get("/tools/find").html
	assert.Contains(t, shown, failed[10])
	assert.NotContains(t, shown, failed[0])
	assert.Contains(t, audrey.get(linkNamed(t, shown, "Older failures")).html, failed[0])
	failures := testreplica.All(r, r.ToolFailures(r.Ctx, "find"))
	require.Len(t, failures, 11)
	assert.Equal(t, []any{failed[10], contracts.Failed}, []any{failures[0].Task, failures[0].Outcome})
	assert.NotContains(t, shown, succeeded)

	assert.Empty(t, testreplica.All(r, r.As("app").ToolFailures(r.Ctx, "find")))
	assert.NotContains(t, signedIn(r, "app").get("/tools/find").html, "task_")
	assert.NotContains(t, signedIn(r, "clerk").get("/tools/find").html, "Latest failures")
}

func TestTryingAToolIsAnOrdinaryCall(t *testing.T) {
	r := startShop(t)
	r.AddToolWith("refund", contracts.Write, `{"type":"object","required":["amount"],"properties":{"amount":{"type":"number"},"iban":{"type":"string"}}}`)
	root, app := signedIn(r, "root"), signedIn(r, "app")
	try := func(run string) string {
		return strings.TrimPrefix(root.post("/tools/refund", "once", "x", "arg/amount", "120", "arg/iban", "DE02", "user", "ada", "run", run).Request.URL.Path, "/tasks/")
	}
	made := try("for real")
	assert.Equal(t, made, try("for real"), "a second press joins the first")
	assert.JSONEq(t, `{"amount":120,"iban":"DE02"}`, string(r.OpenRequest(made).Arguments))
	assert.True(t, r.Await(try("dry"), api.Completed).DryRun)
	assert.Equal(t, "ada", r.Await(made, api.Waiting).User)

	assert.Contains(t, root.post("/tools/refund", "arg/amount", "much", "run", "for real").html, "Write a number")
	assert.Contains(t, app.get("/tools/close").html, "Try it")
	assert.NotContains(t, app.get("/tools/refund").html, "Try it")
	for _, v := range []*visitor{app, signedIn(r, "audrey")} {
		assert.Equal(t, http.StatusForbidden, v.post("/tools/refund", "arg/amount", "1", "run", "for real").StatusCode)
	}
	assert.Len(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})), 2)
}

func TestAToolOrAnAgentIsPausedFromItsPage(t *testing.T) {
	r := startControlled(t)
	root, audrey := signedIn(r, "root"), signedIn(r, "audrey")
	for path, held := range map[string]string{"/tools/refund": `name="tool" value="refund"`, "/definitions/agent/other": `name="agent" value="other"`} {
		assert.Contains(t, root.get(linkNamed(t, root.get(path).html, "Pause its calls")).html, held)
		assert.NotContains(t, audrey.get(path).html, "Pause its calls")
	}
}
