package task_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const (
	refundedTotal = "totals: {refunded: {tools: [refund], sum: args.amount, per: user, window: 720h}}\n"
	cappedRefunds = refundedTotal + `
policies:
  - {tools: [refund], when: totals.refunded > 150, action: require_approval}
  - {action: allow}
`
)

func refund(r *testreplica.Replica, user, amount string) api.Task {
	r.T.Helper()
	call := api.NewCall{Tool: "refund", Arguments: []byte(`{"amount":` + amount + `}`), Origin: api.Origin{User: user}}
	return r.Must(r.Task(r.Ctx, r.Must(r.Call(r.Ctx, call)).ID, client.Wait(time.Minute)))
}

func totalsOf(r *testreplica.Replica, by client.TotalFilter) (rows []string) {
	r.T.Helper()
	for _, total := range testreplica.All(r, r.Totals(r.Ctx, by)) {
		rows = append(rows, fmt.Sprintf("%s[%s]=%s", total.Name, total.Key, total.Value))
	}
	return rows
}

func applyText(r *testreplica.Replica, content string) {
	r.T.Helper()
	_, err := r.Apply(r.Ctx, api.Apply{Content: content})
	require.NoError(r.T, err)
}

func TestOfTwentyRefundsAtOnceSevenPassTheCap(t *testing.T) {
	r := testreplica.Start(t, cappedRefunds, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	statuses := make([]api.Status, 20)
	var all sync.WaitGroup
	for i := range statuses {
		all.Go(func() { statuses[i] = refund(r, "ann", "20").Status })
	}
	all.Wait()

	counts := map[api.Status]int{}
	for _, status := range statuses {
		counts[status]++
	}
	assert.Equal(t, map[api.Status]int{api.Completed: 7, api.Waiting: 13}, counts)
	assert.Equal(t, api.Completed, refund(r, "bob", "20").Status)
	assert.Equal(t, []string{"refunded[ann]=400"}, totalsOf(r, client.TotalFilter{Key: "ann"}))

	for _, request := range testreplica.All(r, r.Requests(r.Ctx, client.RequestFilter{})) {
		assert.Equal(t, "policies[0]", request.Rule)
		assert.Contains(t, request.Totals, "refunded")
		_, err := r.Decide(r.Ctx, request.ID, api.Decision{Decision: api.Reject})
		require.NoError(t, err)
	}
	assert.ElementsMatch(t, []string{"refunded[ann]=140", "refunded[bob]=20"}, totalsOf(r, client.TotalFilter{}))
}

func TestATotalThatIsAddedLaterCountsTheCallsOnRecord(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	applyText(r, "policies: [{when: args.amount > 1000, action: deny}, {when: args.amount > 100, action: require_approval}, {action: allow}]")
	for _, amount := range []string{"0.1", "0.2", "101", "5000"} {
		refund(r, "ann", amount)
	}
	r.Must(r.Call(r.Ctx, api.NewCall{Tool: "refund", Arguments: []byte(`{"amount":9}`), Origin: api.Origin{User: "ann", DryRun: true}}))

	applyText(r, cappedRefunds)
	r.Sweep()
	assert.Equal(t, []string{"refunded[ann]=101.3"}, totalsOf(r, client.TotalFilter{}))
	assert.Equal(t, api.Completed, refund(r, "ann", "48.7").Status)
	assert.Equal(t, api.Waiting, refund(r, "ann", "0.01").Status)

	applyText(r, "totals: {refunded: {tools: [refund]}}")
	r.Sweep()
	assert.Equal(t, []string{"refunded[]=5"}, totalsOf(r, client.TotalFilter{}), "another sum and key are counted anew")
}

func TestErasureLiftsNoCap(t *testing.T) {
	r := testreplica.Start(t, cappedRefunds, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	refund(r, "ann", "150")
	_, err := r.EraseUser(r.Ctx, "ann")
	require.NoError(t, err)

	assert.Equal(t, []api.Total{{Name: "refunded", Forgotten: true, Value: api.Value("150")}}, testreplica.All(r, r.Totals(r.Ctx, client.TotalFilter{})))
	assert.Equal(t, api.Waiting, refund(r, "ann", "1").Status)
}

func TestTotalsAreListedInPages(t *testing.T) {
	r := testreplica.Start(t, `
totals: {a: {tools: [refund], per: user}, b: {tools: [other]}, c: {tools: [refund], per: user, sum: args.amount}}
policies: [{action: allow}]`, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	refund(r, "ann", "5")
	refund(r, "bob", "7")

	whole := testreplica.All(r, r.Totals(r.Ctx, client.TotalFilter{}))
	assert.ElementsMatch(t, []string{"a[ann]=1", "a[bob]=1", "b[]=0", "c[ann]=5", "c[bob]=7"}, totalsOf(r, client.TotalFilter{}))
	for limit := 1; limit <= 4; limit++ {
		var paged []api.Total
		for page := (api.List[api.Total]{Next: " "}); page.Next != ""; paged = append(paged, page.Items...) {
			_, body := r.Do(fmt.Sprintf("GET /v1/totals?limit=%d&cursor=%s", limit, url.QueryEscape(page.Next)), "")
			page = api.List[api.Total]{}
			require.NoError(t, json.Unmarshal([]byte(body), &page))
			assert.LessOrEqual(t, len(page.Items), limit)
		}
		assert.Equal(t, whole, paged)
	}
	assert.Equal(t, []string{"c[nobody]=0"}, totalsOf(r, client.TotalFilter{Name: "c", Key: "nobody"}))
	for _, err := range r.Totals(r.Ctx, client.TotalFilter{Name: "d"}) {
		assert.ErrorIs(t, err, contracts.NotFound)
	}
}

func TestADenyStopsWhatWaitsForApproval(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	waiting := refund(r, "ann", "20")
	require.Equal(t, api.Waiting, waiting.Status)

	applyText(r, "policies: [{tools: [refund], action: deny, reason: Refunds are stopped.}]")
	r.Sweep()

	assert.Contains(t, r.Await(waiting.ID, api.Failed).Error.Message, "Refunds are stopped.")
	assert.Empty(t, testreplica.All(r, r.Requests(r.Ctx, client.RequestFilter{})))
}

func TestCallsUnderOneLockAllGetTheirTurn(t *testing.T) {
	r := testreplica.Start(t, `policies:
  - {tools: [refund], lock: user, facts: {order: {call: get_order, args: {customer: "{{ user }}"}}}}
  - {when: facts.order.customer == user, action: allow}`, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("get_order", contracts.Read)
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() { assert.Equal(t, api.Completed, refund(r, "ann", "1").Status) })
	}
	all.Wait()
}
