package references

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/schema"
)

func TestAConditionThatCanNeverHold(t *testing.T) {
	expect(t, "totals: {paid: {tools: [refund]}}\npolicies:\n- tools: [refund]\n  action: deny\n  when: |-\n    %s", map[string]string{
		"args.amount > 100 && args.amount < 50":                        "policies[0].when: a policy never decides, because its condition can never be true",
		"args.amount > 100 && args.amount <= 100":                      "can never be true",
		"args.amount >= 100 && args.amount <= 100":                     "",
		"args.amount == 100 && args.amount != 100.0":                   "can never be true",
		"100 < args.amount && !(args.amount > 50)":                     "can never be true",
		"args.amount > 100 && (args.amount < 50 || user == 'a')":       "",
		"args.amount > 100 && (args.amount < 50 || args.amount == 60)": "can never be true",
		"user == 'a' && user == 'b'":                                   "can never be true",
		"user in ['a', 'b'] && user != 'a'":                            "",
		"user in ['a', 'b'] && user != 'a' && user != 'b'":             "can never be true",
		"untrusted && !untrusted":                                      "can never be true",
		"false":                                                        "can never be true",
		"totals.paid < 0":                                              "can never be true",
		"tool == 'pay'":                                                "no valid call to refund",
		"args.customer_id > 1 && args.customer_id < 2":                 "no valid call to refund",
		"args.amount > 1 && args.amount < 2":                           "",
		"args.amount > context.limit && args.amount < 50":              "",
	})
}

func TestARuleThatEarlierConditionsHide(t *testing.T) {
	const rules = "policies:\n- {tools: [refund], when: args.amount > 100, action: deny}\n- {when: args.amount < 10 && tool == 'refund', tools: [refund], action: allow}\n- {%s}"
	expect(t, rules, map[string]string{
		"tools: [refund], action: allow, when: args.amount > 500":                    "policies[2]: a policy never decides, because all its calls are first matched by policies[0]",
		"tools: [refund], action: allow, when: args.amount > 500 || args.amount < 5": "policies[0] or policies[1]",
		"tools: [refund], action: allow, when: args.amount >= 100":                   "",
		"tools: [refund, anything], action: allow, when: args.amount > 500":          "",
		"tools: [refund], action: allow":                                             "",
	})
	const rest = "policies:\n- {when: untrusted, action: deny}\n- {when: '!untrusted', action: allow}\n- {action: %s}"
	expect(t, rest, map[string]string{"allow": "never decides", "deny": ""})
}

func TestTheFactsAndTotalsThatARuleReads(t *testing.T) {
	const rules = `
totals: {refunded: {tools: [refund], sum: args.amount, per: args.customer_id}}
policies:
- {tools: [refund], facts: {customer: {call: crm_get, args: {id: "{{ user }}"}}}}
- {%s}`
	expect(t, rules, map[string]string{
		"tools: [refund], action: deny, when: facts.customer.blocked && totals.refunded > 5":     "",
		"tools: [refund], action: deny, when: facts.custmer.blocked":                             `reads facts.custmer, which no rule defines. Did you mean "customer"?`,
		"tools: [refund, pay], action: deny, when: facts.customer.blocked":                       `facts.customer, which is not defined for "pay"`,
		"tools: [refund, pay], action: deny, when: has(facts.customer) && facts.customer.closed": "",
		"tools: [refund], action: deny, when: totals.refundde > 5":                               `Did you mean "refunded"?`,
		"tools: [refund], action: deny, when: totals.refunded.anna > 5":                          "a total has no members",
		"tools: [payout], action: deny, when: totals.refunded > 5":                               `whose key is args.customer_id, which "payout" does not have`,
		"tools: [refund], summary: '{facts.customer.name} has had {totals.refunded}'":            "",
		"tools: [refund], summary: '{facts.order.id}'":                                           "facts.order, which no rule defines",
		"tools: [payout], summary: '{totals.refunded}'":                                          "neither adds to that total nor is judged by it",
	})
}

func TestTheNamesInATotal(t *testing.T) {
	expect(t, "totals: {refunded: {%s}}", map[string]string{
		"tools: [refund], sum: args.amount, per: user": "",
		"tools: [refnud]":                                 `totals.refunded.tools[0]: total "refunded" has the pattern "refnud"`,
		"tools: [refund], sum: args.ammount":              `Did you mean "args.amount"?`,
		"tools: [refund], per: args.customer":             "totals.refunded.per",
		"tools: [refund, list_refunds], sum: args.amount": "take that tool out of the total",
	})
}

func TestTheCallsThatARuleMakes(t *testing.T) {
	expect(t, "policies: [{tools: [refund], %s}]", map[string]string{
		"lock: args.customer_id":                                          "",
		"lock: args.customerid":                                           `policies[0].lock: a policy reads args.customerid`,
		"facts: {c: {call: crm_gte}}":                                     `Did you mean "crm_get"?`,
		"facts: {c: {call: ask_user}}":                                    "a built-in tool",
		"facts: {c: {call: crm_get, args: {orderid: x}}}":                 "order_id",
		"facts: {c: {call: crm_get, args: {id: 5}}}":                      "crm_get takes text",
		"facts: {c: {call: crm_get, args: {id: '{{ args.ammount }}'}}}":   `"args.amount"`,
		"verify: {call: crm_get, succeeded: result.id == facts.order.id}": "facts.order, which no rule defines",
		"undo: {call: pay, args: {IBAN: '{{ result.iban }}'}}":            "",
		"undo: {call: pay, editable: [IBNA]}":                             "policies[0].undo.editable[0]",
	})
}

func TestTheNamesInATrigger(t *testing.T) {
	expect(t, "agents: {support: {}}\ntriggers: {t: {%s}}", map[string]string{
		"agent: support":                   "",
		"agent: suport":                    `triggers.t.agent: trigger "t" asks "suport", which matches no agent. Did you mean "support"?`,
		"call: crm_get, args: {id: x}":     "",
		"call: crm_gte":                    `Did you mean "crm_get"?`,
		"call: crm_get, args: {id: [1]}":   `trigger "t" calls "crm_get" with wrong arguments`,
		"finishes: {tool: refnud, key: x}": `Did you mean "refund"?`,
	})
}

func TestAnAgentAmongAnothersTools(t *testing.T) {
	expect(t, "agents: {clerk: {description: Pays., tools: [refund]}, silent: {}, lead: {%s}}", map[string]string{
		"tools: [clerk, find_tools], pinned_tools: [clerk]": "",
		"tools: [clerc]":  `Did you mean "clerk"?`,
		"tools: [silent]": `lists the agent "silent", which has no description`,
		"tools: [clerk], bind: {customer_id: user}": "",
		"tools: [clerk], bind: {customerid: user}":  `"customer_id"`,
	})
}

func TestNesting(t *testing.T) {
	chain := func(length int) (playbooks string) {
		for i := range length {
			playbooks += fmt.Sprintf("{name: p%d, steps: [{call: p%d}]}, ", i, i+1)
		}
		return "playbooks: [" + playbooks + "]"
	}
	for file, want := range map[string]string{
		"agents: {a: {description: x, tools: [b]}, b: {description: x, tools: [c, a]}, c: {description: x}}": "agents.a.tools: these call each other in a circle: a → b → a",
		"agents: {a: {description: x, tools: [a]}}":                                                          "circle: a → a",
		"agents: {a: {tools: [a]}, b: {description: x, tools: ['*']}}":                                       "",
		"agents: {a: {tools: [b, c]}, b: {description: x, tools: [c]}, c: {description: x}}":                 "",
		"playbooks: [{name: p, steps: [{undo: {call: q}}]}, {name: q, steps: [{call: p}]}]":                  "circle: p → q → p",
		"playbooks: [{name: refund, steps: [{call: refund}]}]":                                               "",
		chain(5) + "\nagents: {a: {tools: [p0]}}":                                                            "",
		chain(6): "nested more than 5 deep: p0 → p1 → p2 → p3 → p4 → p5",
		chain(5) + "\nagents: {a: {tools: [b]}, b: {description: x, tools: ['p*']}}": "nested more than 5 deep: a → b → p0",
	} {
		known := Known{Definitions: From(decode[json.RawMessage](t, file)), Tools: map[string]func() *schema.Schema{"refund": SchemaOf(contracts.Tool{Name: "refund"})}}
		faults := known.CheckNesting(known.Definitions)
		if want == "" {
			assert.Empty(t, faults, file)
		} else if assert.Len(t, faults, 1, file) {
			assert.Contains(t, faults[0].At.String()+": "+faults[0].Problem, want)
		}
	}
}
