package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// The backend echoes its arguments, so the fact and the result are known.
const moneyRules = oneAgent + `
totals: {refunded: {tools: [refund], sum: args.amount, per: user, window: 720h}}
policies:
  - tools: [refund]
    facts: {order: {call: get_order, args: {owner: anna}}}
    undo: {call: take_back, args: {amount: "{{ result.amount }}"}}
  - {tools: [refund], when: facts.order.owner != user, action: deny, reason: Not this customer's order.}
  - {tools: [refund], when: totals.refunded > 50, action: require_approval, reason: Over 50 in a month.}
  - {action: allow}
`

func TestTheCommandsForMoney(t *testing.T) {
	w := start(t, moneyRules, scripted.AsTold)
	w.worker("refund", "take_back", "mail", "get_order, effect: read")
	as := func(user, input string) string {
		return w.must(w.Submit(w.ctx, api.NewTask{Agent: "a", Origin: api.Origin{User: user}, NewMessage: api.NewMessage{Input: input}})).ID
	}

	paid := as("anna", "refund {\"amount\":45.1}\nmail {}")
	w.output(paid)
	assert.Contains(t, w.output(as("wei", `refund {"amount":1}`)), "Not this customer's order.")
	second := as("anna", `refund {"amount":40.2}`)
	request := w.request(second)
	assert.Regexp(t, `(?s)Over 50 in a month.*order is \{"owner":"anna"\}.*refunded is 85.3 .*policies\[2\], in version 1`, w.cli("requests", request.ID))
	assert.Regexp(t, `refunded +anna +85.3\n`, w.cli("totals"))
	w.cli("reject", request.ID)
	w.output(second)
	assert.Regexp(t, `refunded +anna +45.1\n`, w.cli("totals", "refunded", "--per", "anna"))

	t.Run("explain", func(t *testing.T) {
		assert.Regexp(t, `(?s)policies\[1\].*policies\[2\].*85.3.*require_approval`, w.cli("policy", "explain", request.Call))
		assert.Contains(t, w.cli("policy", "explain", "refund", `{"amount": 5}`, "--user", "anna", "--fact", `order={"owner": "anna"}`), "50.1")
	})

	t.Run("replay", func(t *testing.T) {
		draft := programs.WriteFile(t, "draft.yaml", strings.TrimPrefix(strings.Replace(moneyRules, "> 50", "> 100", 1), oneAgent))
		assert.Contains(t, w.cli("policy", "replay", draft), "1 approval saved, of which 1 was rejected by a person")
	})

	t.Run("undo", func(t *testing.T) {
		assert.Contains(t, w.cli("undo", paid, "--dry-run"), `would be undone by take_back {"amount":45.1}`)
		assert.Empty(t, w.hitsOf("take_back"))
		for _, says := range []string{": undone by take_back", ": already undone by take_back"} {
			code, output := w.finish("callyard", "--server", w.API, "undo", paid)
			assert.Equal(t, 1, code, "the mail remains")
			assert.Contains(t, output, says)
			assert.Contains(t, output, "✗ mail")
		}
		assert.Len(t, w.hitsOf("take_back"), 1)
	})
}

func TestPolicyCasesNeedNoServer(t *testing.T) {
	w := newWorld(t, "", nil)
	shopCases, err := filepath.Abs("../examples/shop/policy-test.yaml")
	require.NoError(t, err)
	code, output := w.finish("callyard", "policy", "test", shopCases)
	assert.Zero(t, code, output)

	cases, err := os.ReadFile(shopCases)
	require.NoError(t, err)
	rules, err := os.ReadFile("../examples/shop/callyard.yaml")
	require.NoError(t, err)
	looser := programs.WriteFile(t, "looser.yaml", strings.Replace(string(rules), "> 50", "> 500", 1))
	code, output = w.finish("callyard", "policy", "test", programs.WriteFile(t, "cases.yaml", strings.Replace(string(cases), "callyard.yaml", looser, 1)))
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "a split refund is caught")
}
