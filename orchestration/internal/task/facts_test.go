package task_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// In these tests a tool's result is its arguments.

func TestARuleReadsTheTasksEarlierCalls(t *testing.T) {
	r := testreplica.Start(t, `
agents: {a: {tools: [check, pay]}}
policies:
  - {tools: [check], when: args.code == 0, action: deny}
  - tools: [pay]
    lock: "'all'"
    facts:
      checked: {earlier: [check]}
      paid: {earlier: [pay]}
      spare: {call: check, args: {code: 7}}
  - {tools: [pay], when: "!facts.checked.exists(c, c.result.code == args.code)", action: deny, reason: Check it first.}
  - {tools: [pay], when: "facts.paid.exists(p, p.args.code == args.code)", action: deny, reason: It is paid.}
  - {tools: [pay], action: allow}
`, scripted.AsTold)
	r.AddTool("check", contracts.Read)
	r.AddTool("pay", contracts.Write)

	large := strings.Repeat("x", 100_000)
	output := r.Output(r.Ask(`check {"code":0} & check {"code":1,"note":"` + large + `"}` + "\n" + `pay {"code":1,"n":1} & pay {"code":1,"n":2}` + "\n" + `pay {"code":0} & pay {"code":7}`))
	assert.Equal(t, 1, strings.Count(output, `{"code":1,"n":`), "the second call under the lock sees the first")
	assert.Equal(t, 1, strings.Count(output, "It is paid."))
	assert.Equal(t, 2, strings.Count(output, "Check it first."), "neither a denied call counts, nor a rule's own look-up")
	assert.Contains(t, r.Output(r.Ask(`pay {"code":1}`)), "Check it first.", "nor a call of another task")
}

const basketRules = `
agents: {a: {tools: [buy]}}
sandbox: ["*"]
policies:
  - tools: [buy]
    summary: Buy for {facts.total}
    facts:
      basket: {call: basket, args: {lines: "{{ args.lines }}", closed: "{{ has(args.closed) }}"}}
      prices: {for_each: "facts.basket.lines.map(name, name)", call: price, args: {of: "{{ item }}"}, watch: [eur]}
      total: {value: "facts.prices.map(p, p.eur).sum()"}
  - {tools: [buy], when: facts.basket.closed, action: deny, reason: It is closed.}
  - {tools: [buy], when: facts.total > 0.3, action: require_approval}
  - {tools: [buy], action: allow}
`

func startBasket(t *testing.T) (_ *testreplica.Replica, cents, lookUps *atomic.Int64) {
	r := testreplica.Start(t, basketRules, scripted.AsTold)
	cents, lookUps = new(atomic.Int64), new(atomic.Int64)
	cents.Store(10)
	r.AddTool("basket", contracts.Read)
	r.AddTool("buy", contracts.Write)
	r.Serve(contracts.Tool{Name: "price", Effect: contracts.Read}, func(contracts.Started) contracts.Finish {
		lookUps.Add(1)
		return contracts.Finish{Outcome: contracts.Succeeded, Result: jsonx.Must(map[string]float64{"eur": float64(cents.Load()) / 100})}
	})
	return r, cents, lookUps
}

func TestFactsBuildOnEachOther(t *testing.T) {
	r, cents, lookUps := startBasket(t)
	assert.Contains(t, r.Output(r.Ask(`buy {"lines":["a"],"closed":true}`)), "It is closed.")
	assert.Zero(t, lookUps.Load(), "a denial spares the later look-ups")
	assert.Contains(t, r.Output(r.Ask(`buy {"lines":{"a":1,"b":1,"c":1}}`)), `results: {"lines"`, "a map's keys come in any order")

	task := r.Ask(`buy {"lines":["a","b","c","d"]}`)
	first := r.OpenRequest(task)
	assert.Equal(t, "Buy for 0.4", first.Summary)
	assert.Len(t, first.Facts, 3)
	cents.Store(20)
	_, err := r.Decide(r.Ctx, first.ID, api.Decision{Decision: api.Approve})
	require.NoError(t, err)
	second, err := r.Request(r.Ctx, r.Await(task, api.Waiting).WaitingFor[0].Request)
	require.NoError(t, err)
	assert.Equal(t, "Buy for 0.8", second.Summary, "after the vote, every step was taken again")
	assert.Equal(t, first.ID, second.Replaces)
}

func TestACallThatIsDeniedHalfWayStartsWherePolicyIsIgnored(t *testing.T) {
	r, _, _ := startBasket(t)
	in := testreplica.NewTask(`buy {"lines":["a"],"closed":true}`)
	in.Evaluation = &api.Evaluation{Sandbox: "s", IgnorePolicy: true}
	assert.Contains(t, r.Output(r.Must(r.Submit(r.Ctx, in)).ID), `"closed":true`)
}
