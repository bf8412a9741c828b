package connection_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// startWhenReady plays a worker that comes back for as long as it is told "later".
func startWhenReady(offers *testreplica.Backlog, offer delivery.Offer) contracts.Started {
	for {
		started := offers.Start(offer, 1)
		if started.Action != contracts.Later {
			return started
		}
		time.Sleep(started.Delay.Duration())
	}
}

func TestACallThatWaitsForARefreshCountsAgainstRunningCalls(t *testing.T) {
	f := start(t)
	offers, initech := f.Backlog("cal_book"), f.As("root").ForTenant("initech")
	access, refresh := f.provider.Grant("ann")
	_, err := initech.StoreTokens(f.Ctx, "ann", "cal", api.Tokens{AccessToken: access, RefreshToken: refresh, ExpiresIn: 1})
	require.NoError(t, err)
	_, release := f.holdRefresh()
	for range 3 {
		f.Must(initech.Call(f.Ctx, api.NewCall{Tool: "cal_book", Arguments: json.RawMessage("{}"), Origin: api.Origin{User: "ann"}}))
	}
	first := offers.Pull()
	require.Equal(t, contracts.Later, offers.Start(first, 1).Action)
	f.Sweep()
	assert.Zero(t, offers.Len(), "another offer would run beside the first")

	release()
	require.Equal(t, contracts.Run, startWhenReady(offers, first).Action)
	offers.Finish(first, contracts.Succeeded)
	assert.Equal(t, contracts.Run, offers.Start(offers.Pull(), 1).Action)
}

func TestARepeatedStartWaitsForNoRefreshAndEndsWithTheToken(t *testing.T) {
	f := start(t)
	offers := f.Backlog("cal_book")
	f.store("ann", "cal", 3600)
	f.call("ann", "cal_book")
	offer := offers.Pull()
	require.Equal(t, contracts.Run, offers.Start(offer, 1).Action)

	f.store("ann", "cal", 35) // as if the token had come just short of the time-out and its margin
	repeated := offers.Start(offer, 1)
	assert.Equal(t, contracts.Run, repeated.Action)
	assert.Equal(t, "ann", f.provider.AccountOf(repeated.AccessToken))

	_, err := f.RevokeConnection(f.Ctx, "ann", "cal")
	require.NoError(t, err)
	assert.Empty(t, offers.Start(offer, 1).AccessToken)

	f.store("ann", "cal", 3600)
	offers.Finish(offer, contracts.Succeeded)
	assert.Equal(t, contracts.Started{Action: contracts.Skip}, offers.Start(offer, 1))
}

func TestATokenOutlastsAQuestionIfARefreshCanSeeToThat(t *testing.T) {
	f := start(t)
	refreshesFor := func(user, connection, tool string) int {
		offers := f.Backlog(tool)
		offers.Asks = true
		f.store(user, connection, 120)
		_, before, _ := f.provider.Counts()
		f.call(user, tool)
		assert.Equal(t, user, f.provider.AccountOf(startWhenReady(offers, offers.Pull()).AccessToken))
		_, after, _ := f.provider.Counts()
		return after - before
	}
	assert.Equal(t, 1, refreshesFor("ann", "cal", "cal_book"))
	assert.Zero(t, refreshesFor("ann", "crm", "crm_add"), "it has no refresh token")

	f.provider.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	refreshesFor("bob", "cal", "cal_book")
}
