package httpapi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestATenantsApproverDoesNotReadARulesCondition(t *testing.T) {
	r := testreplica.Start(t, `
policies: [{when: "tenant != 'globex'", approval: {quorum: 1}}]
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: staff, key: staff, roles: [approver]}
    - {name: al, key: al, roles: [approver], tenant: acme}
`, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	id := r.OpenRequest(r.Must(r.Call(r.Ctx, api.NewCall{Tool: "refund", Arguments: []byte("{}"), Origin: api.Origin{Tenant: "acme"}})).ID).ID
	for key, want := range map[string]string{"staff": "tenant != 'globex'", "al": ""} {
		request, err := r.As(key).Request(r.Ctx, id)
		require.NoError(t, err)
		assert.Equal(t, want, request.Condition, key)
	}
}
