package policy

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
)

func compiled(t *testing.T, source string) Policy {
	var rules []Rule
	require.NoError(t, json.Unmarshal([]byte(source), &rules))
	p, err := Compile(rules)
	require.NoError(t, err)
	return p
}

func TestTheFirstMatchWins(t *testing.T) {
	p := compiled(t, `[
		{"tools":["*"],"untrusted":true},
		{"tools":["mail"],"when":"untrusted || has(context.trial)","action":"deny"},
		{"tools":["refund"],"when":"args.amount > 100","approval":{"quorum":2}},
		{"tools":["close"],"when":"args.id == 9007199254740993 && submitter == 'app'","action":"allow"},
		{"tools":["odd"],"when":"args","action":"allow"},
		{"tools":["crm_*"],"agents":["support"],"action":"allow"},
		{"tools":["mail","refund","odd"],"action":"allow"}]`)
	for _, c := range []struct {
		call Subject
		want Action
	}{
		{Subject{Tool: "look", Effect: contracts.Read}, Allow},
		{Subject{Tool: "crm_add"}, RequireApproval},
		{Subject{Tool: "crm_add", Agent: "support"}, Allow},
		{Subject{Tool: "mail"}, Allow},
		{Subject{Tool: "mail", Untrusted: true}, Deny},
		{Subject{Tool: "mail", Context: []byte(`{"trial":1}`)}, Deny},
		{Subject{Tool: "refund", Arguments: []byte(`{"amount":100}`)}, Allow},
		{Subject{Tool: "refund", Arguments: []byte(`{"amount":100.01}`)}, RequireApproval},
		{Subject{Tool: "refund", Arguments: []byte(`{"amount":1e3}`)}, RequireApproval},
		{Subject{Tool: "close", Submitter: "app", Arguments: []byte(`{"id":9007199254740993}`)}, Allow},
		{Subject{Tool: "close", Submitter: "app", Arguments: []byte(`{"id":9007199254740992}`)}, RequireApproval},
	} {
		assert.Equal(t, c.want, p.Decide(c.call).Action, "%+v", c.call)
	}
	for tool, arguments := range map[string][]string{"refund": {`{}`, `{"amount":"500"}`, `{"amount":123456789012345678901234}`}, "odd": {`{}`}} {
		for _, given := range arguments {
			verdict := p.Decide(Subject{Tool: tool, Arguments: []byte(given)})
			assert.Equal(t, Deny, verdict.Action, "a condition that fails does not fall through: %s", given)
			assert.Error(t, verdict.Fault)
		}
	}
}

func TestAnEffectOnlyGetsStricter(t *testing.T) {
	p := compiled(t, `[{"action":"allow"},{"effect":"idempotent"}]`)
	assert.Equal(t, contracts.Idempotent, p.Mark(contracts.Tool{Effect: contracts.Read}, "").Effect)
	assert.Equal(t, contracts.Write, p.Mark(contracts.Tool{Effect: contracts.Write}, "").Effect)
}
