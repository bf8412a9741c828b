package policytest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/policytest"
	"callyard.dev/callyard/internal/testbed/fileschema"
	"callyard.dev/callyard/internal/testbed/programs"
)

const shopCases = "../../examples/shop/policy-test.yaml"

const rules = `
totals: {refunded: {tools: [refund], sum: args.amount, per: user, window: 24h}}
policies:
  - {tools: [refund], lock: args.order, facts: {order: {call: get_order, args: {id: "{{ args.order }}"}}}}
  - {tools: [refund], when: facts.order.customer != user, action: deny, reason: Not yours.}
  - {tools: [refund], when: totals.refunded > 0.3, approval: {role: finance, quorum: 2}}
  - {tools: [refund], action: allow}
defaults: {tool: refund, user: ann, args: {order: 7, amount: 0.1}, facts: {order: {customer: ann}}}
cases:
`

func run(t *testing.T, name string) policytest.Report {
	t.Helper()
	file, err := policytest.Load(name)
	require.NoError(t, err)
	var report policytest.Report
	file.Run(&report)
	return report
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	fileschema.Check[policytest.File](t, "../../docs/schemas/policy-test.json", shopCases)
}

func TestTheShopsCasesPass(t *testing.T) {
	report := run(t, shopCases)
	require.NoError(t, report.Err(), report)
}

func TestCasesThatPass(t *testing.T) {
	for _, written := range []string{
		`{expect: {action: allow, rule: 3, lock: "7"}}`,
		`{user: bob, expect: {action: deny, rule: "policies[1]", reason: yours}}`,
		`{totals: {refunded: 0.21}, expect: {action: require_approval, role: finance, quorum: 2}}`,
		`{args: {amount: -1}, expect: {action: deny, reason: negative}}`,
		`{args: {order: null}, expect: {action: deny, reason: lock}}`,
		`{tool: look, effect: read, expect: {action: allow, rule: none, lock: ""}}`,
		`{tool: mail, expect: require_approval}`,
		`{calls: [{}, {}, {expect: allow}, {expect: require_approval}]}`,
		`{calls: [{}, {}, {no_effect: true}, {expect: allow}]}`,
		`{calls: [{}, {}, {}, {after: 24h, expect: allow}]}`,
		`{calls: [{}, {}, {}, {user: bob, facts: {order: {customer: bob}}, expect: allow}]}`,
	} {
		report := run(t, programs.WriteFile(t, "cases.yaml", rules+"  - "+written))
		assert.NoError(t, report.Err(), "%s\n%s", written, report)
	}
}

func TestAFailureSaysWhatDiffersAndWhy(t *testing.T) {
	for written, want := range map[string]string{
		`{user: bob, expect: allow}`:                                         "expected allow, got deny",
		`{user: bob, name: whose, expect: allow}`:                            `facts.order.customer = "ann"`,
		`{expect: {action: allow, rule: 2}}`:                                 "expected the rule policies[2], got policies[3]",
		`{expect: {action: allow, lock: order-7}}`:                           `expected the lock "order-7", got ["7"]`,
		`{user: bob, expect: {action: deny, reason: no}}`:                    `expected a reason with "no"`,
		`{args: {amount: 1}, expect: {action: require_approval, quorum: 1}}`: "expected a quorum of 1, got 2",
	} {
		report := run(t, programs.WriteFile(t, "cases.yaml", rules+"  - "+written))
		require.Error(t, report.Err(), written)
		assert.Contains(t, report.String(), want)
		assert.Contains(t, report.String(), "cases.yaml:10")
	}
}

func TestAFileThatCouldPassInVainIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		rules + "  - {name: no expectation}":                   "expect",
		rules + "  - {calls: [{}, {}]}":                        "expect",
		rules + "  - {totals: {refnded: 1}, expect: allow}":    `no total "refnded"`,
		rules + "  - {totals: {refunded: -1}, expect: allow}":  "from 0 up",
		rules + "  - {facts: {ordr: {}}, expect: allow}":       `no fact "ordr"`,
		rules + "  - {expect: {action: allow, rule: 9}}":       "rule",
		rules + "  - {expect: alow}":                           "alow",
		rules + "  []":                                         "cases",
		"cases: [{tool: a, expect: allow}]":                    "there are no rules to test",
		"config: gone.yaml\ncases: [{tool: a, expect: allow}]": "gone.yaml",
		"policies: [{action: allow}]":                          "is a file of definitions",
	} {
		_, err := policytest.Load(programs.WriteFile(t, "cases.yaml", content))
		assert.ErrorContains(t, err, want, content)
	}
}
