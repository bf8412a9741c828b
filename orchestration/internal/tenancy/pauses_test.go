package tenancy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func startPause(r *testreplica.Replica, by *client.Client, order api.NewPause) string {
	r.T.Helper()
	paused, err := by.Pause(r.Ctx, order)
	require.NoError(r.T, err)
	return paused.ID
}

func TestATenantPausesOnlyItself(t *testing.T) {
	r, acme, globex := startShop(t)
	id := startPause(r, r.As("acme-oncall"), api.NewPause{Reason: "Stocktaking"})
	held := call(r, acme, "find", `{}`)
	assert.Equal(t, "the end of a pause: Stocktaking", held.WaitingFor[0].Summary)
	assert.Equal(t, api.Completed, call(r, globex, "find", `{}`, toTheEnd).Status)
	assert.Equal(t, api.Completed, call(r, r.Client, "find", `{}`, toTheEnd).Status)

	_, err := acme.Resume(r.Ctx, id, "")
	require.NoError(t, err)
	r.Await(held.ID, api.Completed)
	assert.Len(t, testreplica.All(r, acme.Audit(r.Ctx, client.AuditFilter{Task: api.DefinitionsChain})), 2, "its own pause, and no shared definition")
	assert.Zero(t, testreplica.All(r, r.Verify(r.Ctx, api.DefinitionsChain))[0].AlteredAt)
}

func TestATenantCannotEndAPauseFromAbove(t *testing.T) {
	r, acme, globex := startShop(t)
	ofAll := startPause(r, r.Client, api.NewPause{Tools: []string{"find"}, Reason: "globex floods it"})
	ofAcme := startPause(r, r.ForTenant("acme"), api.NewPause{Reason: "Unpaid"})
	for _, id := range []string{ofAll, ofAcme} {
		_, err := acme.Resume(r.Ctx, id, "")
		assert.ErrorIs(t, err, contracts.Forbidden)
	}
	seen := testreplica.All(r, acme.Pauses(r.Ctx))
	require.Len(t, seen, 2)
	assert.Equal(t, []string{"", "all tenants are paused", "root", "Unpaid"}, []string{seen[0].By, seen[0].Reason, seen[1].By, seen[1].Reason})
	assert.Len(t, testreplica.All(r, globex.Pauses(r.Ctx)), 1)
	held := call(r, acme, "find", `{}`).WaitingFor[0]
	assert.Equal(t, ofAll, held.Pause)
	assert.NotContains(t, held.Summary, "globex")

	_, err := r.ForTenant("acme").Resume(r.Ctx, ofAcme, "Paid")
	assert.NoError(t, err)
}

func TestOneTenantsPausesLeaveRoomForAnothers(t *testing.T) {
	r, acme, globex := startShop(t)
	some := api.NewPause{Tools: []string{"find"}, Reason: "Some"}
	for range record.MaxPauses {
		startPause(r, acme, some)
	}
	_, err := acme.Pause(r.Ctx, some)
	assert.ErrorIs(t, err, contracts.Conflict)
	startPause(r, globex, some)
	startPause(r, r.Client, some)
}
