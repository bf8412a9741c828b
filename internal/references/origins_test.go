package references

import "testing"

func TestTheArgumentsWhoseOriginARuleAsksFor(t *testing.T) {
	expect(t, "policies:\n- {tools: [refund], %s}", map[string]string{
		"grounded: [customer_id]":                      "",
		"grounded: [custmer_id]":                       `policies[0].grounded[0]: a policy wants "custmer_id" grounded`,
		"action: deny, when: origin.amount == 'model'": "",
		"action: deny, when: origin.amuont == 'model'": `Did you mean "amount"?`,
	})
}
