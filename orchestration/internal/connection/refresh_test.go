package connection_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
)

// holdRefresh keeps refreshes waiting at the provider until release is called.
func (f *fixture) holdRefresh() (arrived <-chan struct{}, release func()) {
	first, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(first) })
	f.provider.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/token" {
			announce()
			<-released
		}
		return false
	})
	release = sync.OnceFunc(func() { close(released) })
	f.T.Cleanup(release)
	return first, release
}

func TestOneRefreshServesAllCallsAndHoldsUpNoOthers(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 20) // valid now, but not for the tool's whole time-out
	f.store("bob", "cal", 3600)
	arrived, release := f.holdRefresh()
	var tasks []string
	for range 8 {
		tasks = append(tasks, f.call("ann", "cal_book"))
	}
	<-arrived
	assert.Equal(t, "bob", f.output(f.call("bob", "cal_book")))
	assert.Zero(t, f.count(tasks[0], "attempt.started"))
	release()
	for _, task := range tasks {
		assert.Equal(t, "ann", f.output(task))
		assert.Equal(t, 1, f.count(task, "attempt.started"))
	}
	_, refreshes, _ := f.provider.Counts()
	assert.Equal(t, 1, refreshes)
}

func TestATimeOutLongerThanAnyTokenLivesNeedsOneRefresh(t *testing.T) {
	f := start(t)
	f.Serve(contracts.Tool{Name: "cal_sync", Connection: "cal", Timeout: 2 * 3600_000}, func(contracts.Started) contracts.Finish {
		return contracts.Finish{Outcome: contracts.Succeeded}
	})
	f.store("ann", "cal", 3600)
	f.output(f.call("ann", "cal_sync"))
	f.output(f.call("ann", "cal_sync"))
	_, refreshes, _ := f.provider.Counts()
	assert.Equal(t, 1, refreshes)
}

func TestAFailingProviderUsesUpNoAttemptAndLosesNoToken(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 1)
	failWith := func(status int, times int32) {
		var failed atomic.Int32
		f.provider.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if failed.Add(1) > times {
				return false
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"error": %q}`, r.PostForm.Get("refresh_token"))
			return true
		})
	}
	failWith(http.StatusUnauthorized, 100)
	failed := f.ended(f.call("ann", "cal_book"))
	assert.Equal(t, "Attempt 1 was not run, because the user's token for cal is not available: it could not be refreshed, since the provider answered 401.", failed.Error.Message)
	assert.Zero(t, f.count(failed.ID, "attempt.started"))
	assert.Equal(t, "the provider answered 401", f.connections()[0].Fault)

	f.store("bob", "cal", 1)
	failWith(http.StatusServiceUnavailable, 1)
	assert.Equal(t, "bob", f.output(f.call("bob", "cal_book")))
	assert.Equal(t, "ann", f.output(f.call("ann", "cal_book")))
	assert.Empty(t, f.connections()[0].Fault)
}

func TestARefusedTokenIsRefreshedOrAskedForAgain(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 3600)
	f.store("ann", "crm", 0)
	for range 2 { // the second time needs the rotated refresh token
		f.provider.ExpireAccess()
		task := f.call("ann", "cal_book")
		assert.Equal(t, "ann", f.output(task))
		assert.Equal(t, 2, f.count(task, "attempt.started"))
	}

	f.provider.EndGrants()
	tasks := []string{f.call("ann", "cal_book"), f.call("ann", "crm_add")}
	assert.NotEmpty(t, f.OpenRequest(tasks[0]).Link)
	assert.Empty(t, f.OpenRequest(tasks[1]).Link)
	for i, connection := range f.connections() {
		assert.Equal(t, api.ConnectionLapsed, connection.Status)
		f.store("ann", connection.Name, 3600)
		assert.Equal(t, "ann", f.output(tasks[i]))
	}
}

func TestAServiceThatTakesNoTokenEndsTheCall(t *testing.T) {
	f := start(t)
	f.Serve(contracts.Tool{Name: "cal_admin", Connection: "cal"}, func(started contracts.Started) contracts.Finish {
		return contracts.Finish{Outcome: contracts.NoEffect, TokenRefused: true, Detail: started.AccessToken, Error: &contracts.Error{Message: "No " + started.AccessToken}}
	})
	f.store("ann", "cal", 3600)
	task := f.ended(f.call("ann", "cal_admin"))
	assert.Equal(t, "The service has refused the user's token for cal 3 times, so the call had no effect. No [secret]", task.Error.Message)
	_, events := f.Do("GET /v1/tasks/"+task.ID+"/events", "")
	assert.NotContains(t, events, oauthprovider.Marker)
	assert.Equal(t, "ann", f.output(f.call("ann", "cal_book")), "the other tools keep the connection")
}

func TestOnlyAToolOfTheConnectionGetsItsTokenAndAnEchoIsHidden(t *testing.T) {
	f := start(t)
	echo := func(started contracts.Started) contracts.Finish {
		return contracts.Finish{Outcome: contracts.Succeeded, Result: jsonx.Must("token=" + started.AccessToken)}
	}
	f.Serve(contracts.Tool{Name: "cal_echo", Connection: "cal"}, echo)
	f.Serve(contracts.Tool{Name: "cal_plain"}, echo)
	f.Serve(contracts.Tool{Name: "weather", Connection: "cal"}, echo)
	f.store("ann", "cal", 3600)
	assert.Equal(t, "token=[secret]", f.output(f.call("ann", "cal_echo")))
	assert.Equal(t, "token=", f.output(f.call("ann", "cal_plain")))
	assert.Contains(t, f.ended(f.call("ann", "weather")).Error.Message, "is not among that connection's tools")
}

func TestARefreshDoesNotUndoARevocation(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 1)
	arrived, released, revoked := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var revocations atomic.Int32
	f.provider.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/token":
			close(arrived)
			<-released
		case revocations.Add(1) == 1: // the provider misses the first, so the refresh succeeds
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		default:
			close(revoked)
		}
		return false
	})
	task := f.call("ann", "cal_book")
	<-arrived
	revocation, err := f.RevokeConnection(f.Ctx, "ann", "cal")
	close(released)
	require.NoError(t, err)
	assert.Equal(t, "the provider answered 503", revocation.ProviderFault)
	<-revoked
	assert.Equal(t, api.KindConnection, f.OpenRequest(task).Kind)
	f.Replica = f.Restart() // which waits for the refresh
	assert.Equal(t, api.ConnectionRevoked, f.connections()[0].Status)
	grants, refreshes, _ := f.provider.Counts()
	assert.Equal(t, []int{0, 1}, []int{grants, refreshes})
}
