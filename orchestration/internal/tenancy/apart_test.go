package tenancy_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const shop = `
agents:
  a: {tools: [refund, orders], bind: {shop: tenant}}
  thrifty: {budget: {daily_cost_per_user: 0.000001}}
totals: {refunded: {tools: [refund], sum: args.amount, per: user}}
policies:
  - {tools: [refund], when: totals.refunded > 100, action: deny}
  - {tools: [refund], when: tenant == "globex" && args.amount == 7, action: deny}
  - {tools: [refund], action: allow}
  - {tools: [slow], lock: "'the same'"}
playbooks: [{name: whose, description: Says whose., steps: [{id: only, call: find, args: {of: "{{ tenant }}"}}], output: "{{ steps.only.of }}"}]
triggers:
  order:
    {webhook: {verify: github, secret: a-secret-of-some-length-123456}, agent: a, input: hello, tenant: "{{ body.shop }}", thread: body.order}
`

func startShop(t *testing.T) (r *testreplica.Replica, acme, globex *client.Client) {
	r = testreplica.StartWithModels(t, withKeys(pricedModel+shop), scripted.AsTold)
	r.AddTool("find", contracts.Read)
	r.AddTool("refund", contracts.Write)
	r.AddTool("slow", contracts.Read)
	r.AddToolWith("orders", contracts.Read, `{"type":"object","properties":{"shop":{"type":"string"}}}`)
	r.AnswerWith("slow", func(int) contracts.Outcome { return "" })
	r.Sweep()
	return r, r.As("acme-admin"), r.As("globex-admin")
}

func call(r *testreplica.Replica, by *client.Client, tool, arguments string, options ...client.Option) api.Task {
	r.T.Helper()
	return r.Must(by.Call(r.Ctx, api.NewCall{Tool: tool, Arguments: []byte(arguments), Origin: api.Origin{User: "ada"}}, options...))
}

var toTheEnd = client.Wait(longWait)

func TestEachTenantHasItsOwnTotals(t *testing.T) {
	r, acme, globex := startShop(t)
	assert.Equal(t, api.Completed, call(r, acme, "refund", `{"amount":80}`, toTheEnd).Status)
	assert.Equal(t, api.Completed, call(r, globex, "refund", `{"amount":90}`, toTheEnd).Status)
	assert.Equal(t, api.Completed, call(r, r.Client, "refund", `{"amount":70}`, toTheEnd).Status)
	assert.Equal(t, api.Failed, call(r, r.ForTenant("acme"), "refund", `{"amount":21}`, toTheEnd).Status)

	sum := func(name, tenant, value string) api.Total {
		return api.Total{Name: name, Key: "ada", Tenant: tenant, Value: api.Value(value)}
	}
	_, err := r.ApplyFile(r.Ctx, api.Apply{Content: "totals: {later: {tools: [refund], sum: args.amount, per: user}}"})
	require.NoError(t, err)
	r.Sweep()
	for _, name := range []string{"refunded", "later"} {
		assert.Equal(t, []api.Total{sum(name, "acme", "80")}, testreplica.All(r, acme.Totals(r.Ctx, client.TotalFilter{Name: name, Key: "ada"})))
		assert.ElementsMatch(t, []api.Total{sum(name, "acme", "80"), sum(name, "globex", "90"), sum(name, "", "70")},
			testreplica.All(r, r.Totals(r.Ctx, client.TotalFilter{Name: name})))
	}
}

func TestEachTenantHasItsOwnLocks(t *testing.T) {
	r, acme, globex := startShop(t)
	first := call(r, acme, "slow", `{}`)
	assert.NotEqual(t, api.WaitLock, call(r, globex, "slow", `{}`).WaitingFor[0].Kind)
	assert.Equal(t, first.ID, call(r, acme, "slow", `{}`).WaitingFor[0].HolderTask)
}

func TestRulesPlaybooksAndBindingsKnowTheTenant(t *testing.T) {
	r, acme, globex := startShop(t)
	assert.Equal(t, api.Completed, call(r, acme, "refund", `{"amount":7}`, toTheEnd).Status)
	assert.Equal(t, contracts.Denied, call(r, globex, "refund", `{"amount":7}`, toTheEnd).Error.Code)
	assert.Equal(t, "acme", api.Text(call(r, acme, "whose", `{}`, toTheEnd).Output))
	asked := testreplica.NewTask(`orders {"shop":"globex"}`)
	assert.Equal(t, `results: {"shop":"acme"}`, api.Text(r.Must(acme.Submit(r.Ctx, asked, toTheEnd)).Output))
	assert.Contains(t, api.Text(r.Must(r.Submit(r.Ctx, asked, toTheEnd)).Output), "needs tenant from the backend")
}

func TestOneIdempotencyKeyServesEachTenantOnce(t *testing.T) {
	r, _, _ := startShop(t)
	tasks := map[string]string{}
	for range 2 {
		for _, tenant := range []string{"", "acme", "globex"} {
			task := r.Must(r.Call(r.Ctx, api.NewCall{Tool: "find", Origin: api.Origin{Tenant: tenant}}, client.IdempotencyKey("order-1")))
			tasks[task.ID] = task.Tenant
		}
	}
	assert.ElementsMatch(t, []string{"", "acme", "globex"}, slices.Collect(maps.Values(tasks)))
}

func TestAFileEntersOnlyItsTenantsTasks(t *testing.T) {
	r, acme, _ := startShop(t)
	file, err := r.ForTenant("acme").Upload(r.Ctx, "note.txt", "text/plain", []byte("A note"))
	require.NoError(t, err)
	withFile := api.NewTask{Agent: "a", NewMessage: api.NewMessage{Files: []string{file.ID}}}
	for _, withFile.Tenant = range []string{"", "globex"} {
		_, err = r.Submit(r.Ctx, withFile)
		assert.ErrorContains(t, err, "root has no file")
	}
	withFile.Tenant = "acme"
	r.Must(r.Submit(r.Ctx, withFile, toTheEnd))
	_, content, err := acme.Download(r.Ctx, file.ID)
	require.NoError(t, err)
	assert.Equal(t, "A note", string(content))
}

func TestATriggerFiresForTheTenantThatItNames(t *testing.T) {
	r, _, _ := startShop(t)
	fire := func(body string) (api.Fired, error) { return r.Fire(r.Ctx, "order", api.Fire{Body: []byte(body)}) }
	var tasks []string
	for _, tenant := range []string{"acme", "globex", "acme"} {
		fired, err := fire(`{"order":1,"shop":"` + tenant + `"}`)
		require.NoError(t, err)
		assert.Equal(t, tenant, r.Await(fired.Task, api.Completed).Tenant)
		tasks = append(tasks, fired.Task)
	}
	assert.Equal(t, tasks[0], tasks[2])
	for _, body := range []string{`{"order":1}`, `{"order":1,"shop":""}`, `{"order":1,"shop":null}`, `{"order":1,"shop":["acme"]}`, `{"order":1,"shop":"a\nb"}`} {
		_, err := fire(body)
		assert.ErrorContains(t, err, "the trigger's tenant cannot be worked out", body)
	}
}

func TestOnlyACallerWithNoTenantNamesOne(t *testing.T) {
	r, acme, _ := startShop(t)
	_, err := acme.Call(r.Ctx, api.NewCall{Tool: "find", Origin: api.Origin{Tenant: "globex"}})
	assert.ErrorIs(t, err, contracts.Forbidden)
	_, err = acme.ForTenant("globex").Tool(r.Ctx, "find")
	assert.ErrorIs(t, err, contracts.Forbidden)
	_, err = r.ForTenant("").Tool(r.Ctx, "find")
	assert.ErrorIs(t, err, contracts.Invalid)
	assert.Equal(t, "acme", call(r, acme.ForTenant("acme"), "find", `{}`).Tenant)

	response, _ := r.Do("POST /v1/chat/completions", `{"model":"a","messages":[{"role":"user","content":"hello"}]}`, "Callyard-Tenant", "Müller & Söhne")
	assert.Equal(t, "Müller & Söhne", r.Await(response.Header.Get("X-Request-Id"), api.Completed).Tenant)
}
