package fairness_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const (
	keys = `auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: acme, key: acme, roles: [submitter], tenant: acme}
    - {name: globex, key: globex, roles: [submitter], tenant: globex}
`
	hello = `{"agent":"a","input":"hi"}`
	chat  = `{"model":"a","messages":[{"role":"user","content":"hi"}]}`
)

func neverAnswers(request scripted.Request) scripted.Reply {
	<-request.Context.Done()
	return scripted.Reply{}
}

func post(r *testreplica.Replica, key, path, body string, headers ...string) (*http.Response, string) {
	return r.Do("POST "+path, body, append(headers, "Authorization", "Bearer "+key, "Accept", "application/json, text/event-stream")...)
}

func requireTaken(r *testreplica.Replica, key string, headers ...string) {
	r.T.Helper()
	response, body := post(r, key, "/v1/tasks", hello, headers...)
	require.Equal(r.T, http.StatusCreated, response.StatusCode, body)
}

// refusal requires a 429 that says why, and returns its Retry-After.
func refusal(r *testreplica.Replica, key, path, body, why string) (seconds int) {
	r.T.Helper()
	response, answer := post(r, key, path, body)
	require.Equal(r.T, http.StatusTooManyRequests, response.StatusCode, answer)
	assert.Contains(r.T, answer, why)
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	require.NoError(r.T, err)
	return seconds
}

func TestATenantIsHeldToItsActiveTasks(t *testing.T) {
	r := testreplica.Start(t, allowAll+keys+"limits: {each_tenant: {active_tasks: 1}, tenants: {globex: {active_tasks: 2}}}", neverAnswers)
	requireTaken(r, "acme", "Idempotency-Key", "first")
	assert.Equal(t, 1, refusal(r, "acme", "/v1/tasks", hello, `tenant \"acme\" is at its active_tasks of 1`))
	requireTaken(r, "acme", "Idempotency-Key", "first")
	for range 2 {
		requireTaken(r, "globex")
		requireTaken(r, "root")
	}
	refusal(r, "globex", "/v1/tasks", hello, "active_tasks of 2")
	refusal(r, "root", "/v1/tasks", `{"agent":"a","input":"hi","tenant":"acme"}`, "active_tasks of 1")
}

func TestWithNoLimitsSetATenantLeavesRoomForAnother(t *testing.T) {
	r := testreplica.Start(t, allowAll+keys+"limits: {active_tasks: 8}", neverAnswers)
	for range 6 {
		requireTaken(r, "acme")
	}
	refusal(r, "acme", "/v1/tasks", hello, "has 6 active tasks, which is its share of limits.active_tasks")
	requireTaken(r, "globex")
}

func TestARateHoldsForEveryWayIn(t *testing.T) {
	r := testreplica.Start(t, allowAll+keys+"limits: {each_tenant: {submissions_per_minute: 1}}", scripted.AsTold)
	r.AddTool("mail", contracts.Read)
	first := r.Must(r.As("acme").Submit(r.Ctx, testreplica.NewTask("hi"), client.IdempotencyKey("first")))
	for path, body := range map[string]string{
		"/v1/tasks":                           hello,
		"/v1/tasks/" + first.ID + "/messages": `{"input":"more"}`,
		"/v1/calls":                           `{"tool":"mail"}`,
		"/v1/chat/completions":                chat,
		"/v1/responses":                       `{"model":"a","input":"hi"}`,
		"/mcp":                                `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mail","arguments":{}}}`,
	} {
		assert.Greater(t, refusal(r, "acme", path, body, "submissions_per_minute of 1"), 1, path)
	}
	assert.Equal(t, first.ID, r.Must(r.As("acme").Submit(r.Ctx, testreplica.NewTask("hi"), client.IdempotencyKey("first"))).ID)
	requireTaken(r, "globex")
}

// billedLookUp costs 1 at the price below, and never answers.
func billedLookUp(request scripted.Request) scripted.Reply {
	return scripted.Reply{Raw: func(w http.ResponseWriter) {
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"tool_calls":[{"id":"c%[1]d","function":{"name":"mail","arguments":"{\"n\":%[1]d}"}}]},
			"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`, len(request.Messages))
	}}
}

func TestADailyCostStopsATenantsTasksAndRefusesNewOnes(t *testing.T) {
	r := testreplica.StartWithModels(t, "models: {default: {base_url: SCRIPTED, model: paid, price: {input: 0, output: 1000000}}}\n"+
		allowAll+keys+"limits: {each_tenant: {daily_cost: 2}, tenants: {globex: {daily_cost: 3}}}", billedLookUp)
	r.AddTool("mail", contracts.Read)
	for tenant, cost := range map[string]string{"acme": "2", "globex": "3"} {
		stopped := r.Await(r.Must(r.As(tenant).Submit(r.Ctx, testreplica.NewTask("hi"))).ID, api.Failed)
		assert.Equal(t, contracts.BudgetExceeded, stopped.Error.Code)
		assert.EqualValues(t, cost, stopped.Usage.Cost)
	}
	assert.LessOrEqual(t, refusal(r, "acme", "/v1/tasks", hello, "has spent its daily_cost"), 24*60*60)
	response, _ := post(r, "acme", "/v1/chat/completions", chat)
	assert.Equal(t, "false", response.Header.Get("X-Should-Retry"))
	r.Output(r.Must(r.As("acme").Call(r.Ctx, api.NewCall{Tool: "mail"})).ID)
}

func TestMistakesInLimitsAreNamed(t *testing.T) {
	_, err := config.Load(programs.WriteFile(t, "callyard.yaml", `models: {free: {base_url: "http://127.0.0.1:1", model: m}}
limits:
  each_tenant: {running_calls: 0}
  tenants:
    acme: {daily_cost: -1}
    "": {}
`))
	assert.ErrorContains(t, err, "3: limits.each_tenant.running_calls: must be at least 1")
	assert.ErrorContains(t, err, "5: limits.tenants.acme.daily_cost: is an amount")
	assert.ErrorContains(t, err, `model "free" has no price`)
	assert.ErrorContains(t, err, "needs a tenant's name")
}
