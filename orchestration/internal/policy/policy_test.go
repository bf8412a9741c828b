package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
)

func TestTheFirstMatchWins(t *testing.T) {
	rules := []Rule{
		{Tools: Patterns{"crm_delete"}, Action: Deny},
		{Tools: Patterns{"crm_*"}, Agents: Patterns{"*"}, Action: Allow},
		{Tools: Patterns{"salary"}, Action: RequireApproval},
	}
	for subject, want := range map[Subject]Action{
		{"crm_delete", contracts.Write, "sales"}: Deny,
		{"crm_update", contracts.Write, "sales"}: Allow,
		{"crm_update", contracts.Write, ""}:      RequireApproval,
		{"salary", contracts.Read, "sales"}:      RequireApproval,
		{"stock", contracts.Read, "sales"}:       Allow,
		{"order", contracts.Idempotent, "sales"}: RequireApproval,
	} {
		assert.Equal(t, want, Decide(rules, subject), subject)
	}
}
