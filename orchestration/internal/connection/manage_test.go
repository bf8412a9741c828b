package connection_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAStoredTokenWakesEveryCallOfThatUserAndNoOther(t *testing.T) {
	f := start(t)
	own := []string{f.call("ann", "cal_book"), f.callAs("root", "ann", "cal_book")}
	others := []string{f.call("bob", "cal_book"), f.call("ann", "mail_send"), f.callAs("acme", "ann", "cal_book")}
	f.store("ann", "cal", 3600)
	for _, task := range own {
		assert.Equal(t, "ann", f.output(task))
	}
	for _, task := range others {
		f.Await(task, api.Waiting)
	}
	assert.Empty(t, testreplica.All(f.Replica, f.As("acme").Connections(f.Ctx, client.ConnectionFilter{})))
	_, err := f.As("acme").RevokeConnection(f.Ctx, "ann", "cal")
	require.ErrorIs(t, err, contracts.NotFound)
}

func TestAnUndoRunsWithTheTokenOfTheTasksUser(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 3600)
	task := f.call("ann", "cal_book")
	f.output(task)
	undo := f.Must(f.Undo(f.Ctx, task, api.NewUndo{})).ID
	assert.Equal(t, "mail", f.OpenRequest(undo).Connection)
	f.store("ann", "mail", 3600)
	assert.Contains(t, f.output(undo), `"undone"`)
}

func TestTokensThatCouldNotWorkAreRefusedWithoutBeingQuoted(t *testing.T) {
	f := start(t)
	for body, want := range map[string]string{
		`cal {}`:                                    "give access_token, refresh_token or both",
		`cal {"access_token": "Bearer SECRET"}`:     "no word such as Bearer",
		`cal {"access_token": "SECRET\r\nHost: x"}`: "characters of ASCII",
		`cal {"access_token": "` + strings.Repeat("SECRET", 3000) + `"}`:       "at most 16384",
		`cal {"access_token": "SECRET", "expires_at": "2001-01-01T00:00:00Z"}`: "has expired",
		`cal {"access_token": "SECRET", "expires_in": -1}`:                     "expires_in",
		`cal {"access_token": "SECRET", "id_token": "SECRET"}`:                 "id_token",
		`cal {"access_token": ["SECRET"]}`:                                     "access_token",
		`crm {"access_token": "SECRET", "refresh_token": "SECRET"}`:            "has no token_url",
		`drive {"access_token": "SECRET"}`:                                     "the orchestrator's file has: cal, crm, mail",
	} {
		connection, body, _ := strings.Cut(body, " ")
		response, answer := f.Do("PUT /v1/users/ann/connections/"+connection, body)
		assert.Equal(t, 4, response.StatusCode/100, answer)
		assert.Contains(t, answer, want)
		assert.NotContains(t, answer, "SECRET")
	}
	assert.Empty(t, f.connections())

	_, refresh := f.provider.Grant("ann")
	response, answer := f.Do("PUT /v1/users/a%2Fb%20%C3%BC/connections/cal", fmt.Sprintf(`{"refresh_token": "%s\n", "expires_at": null}`, refresh))
	require.Equal(t, http.StatusOK, response.StatusCode, answer)
	assert.Equal(t, "ann", f.output(f.call("a/b ü", "cal_book")))
}

func TestRevokingAndErasingRemoveTheTokensAndLeaveATrail(t *testing.T) {
	f := start(t)
	trail := func() (lines []string) {
		for _, entry := range testreplica.All(f.Replica, f.Audit(f.Ctx, client.AuditFilter{Task: api.DefinitionsChain})) {
			if changed, ok := entry.Event.Data.(*api.ConnectionChanged); ok {
				lines = append(lines, fmt.Sprintf("%s/%s %s via %s by %s", entry.User, changed.Connection, changed.Status, changed.Via, changed.By))
			}
		}
		return lines
	}
	f.store("ann", "mail", 3600)
	link, err := f.ConnectionLink(f.Ctx, "ann", "cal")
	require.NoError(t, err)
	b := f.browser("ann")
	b.Allow(b.Open(link.Link), "ann")
	revoked, err := f.As("app").RevokeConnection(f.Ctx, "ann", "mail")
	require.NoError(t, err)
	assert.True(t, revoked.RevokedAtProvider)
	assert.Equal(t, []string{"ann/mail active via api by app", "ann/cal active via consent by ", "ann/mail revoked via api by app"}, trail())

	exported, err := f.ExportConnections(f.Ctx, "ann")
	require.NoError(t, err)
	assert.Equal(t, f.connections(), exported)
	_, listed := f.Do("GET /v1/users/ann/export", "")
	assert.NotContains(t, listed, oauthprovider.Marker)

	_, err = f.As("acme").StoreTokens(f.Ctx, "ann", "crm", api.Tokens{AccessToken: "anothers"})
	require.NoError(t, err)
	erased, err := f.EraseUser(f.Ctx, "ann")
	require.NoError(t, err)
	assert.Equal(t, api.Erasure{Connections: 2}, erased)
	grants, _, _ := f.provider.Counts()
	assert.Zero(t, grants)
	assert.Equal(t, []string{
		"/mail active via api by app", "/cal active via consent by ", "/mail revoked via api by app",
		"ann/crm active via api by acme", "/cal revoked via erasure by root",
	}, trail())
	assert.Zero(t, testreplica.All(f.Replica, f.Verify(f.Ctx, api.DefinitionsChain))[0].AlteredAt)
	_, err = f.EraseUser(f.Ctx, "ann")
	require.ErrorContains(t, err, "name the tenant", "the one who is left has no task")
}

func TestAKeyIsRotatedAndAMissingOneLosesNothing(t *testing.T) {
	const secondKey = "the second key, which is long enough"
	f := start(t)
	restart := func(keys ...string) {
		f.Replica = f.RestartWithKeys(keys...)
		f.serve()
	}
	uses := func() (byPosition [3]int) {
		for _, key := range testreplica.All(f.Replica, f.ConnectionKeys(f.Ctx)) {
			byPosition[key.Position] = key.Uses
		}
		return byPosition
	}
	f.store("ann", "cal", 3600)
	restart(secondKey)
	assert.Equal(t, [3]int{1, 0, 0}, uses())
	assert.Contains(t, f.ended(f.call("ann", "cal_book")).Error.Message, "which connection_keys lacks")

	restart(secondKey, firstKey+"\r\n")
	assert.Equal(t, "ann", f.output(f.call("ann", "cal_book")))
	f.store("bob", "cal", 3600)
	assert.Equal(t, [3]int{0, 1, 1}, uses())
	require.NoError(t, f.Reseal())
	assert.Equal(t, [3]int{0, 2, 0}, uses())

	restart(secondKey)
	assert.Equal(t, "ann", f.output(f.call("ann", "cal_book")))
}

func TestARowThatWasMovedToAnotherAccountDoesNotOpen(t *testing.T) {
	f := start(t)
	f.store("ann", "cal", 3600)
	for _, moved := range []struct{ to, key, user, tool string }{
		{"end_user = 'eve'", "app", "eve", "cal_book"},
		{"end_user = 'ann', tenant = 'acme'", "acme", "ann", "cal_book"},
		{"tenant = '', name = 'mail'", "app", "ann", "mail_send"},
	} {
		f.Tamper("UPDATE connections SET " + moved.to)
		assert.Contains(t, f.ended(f.callAs(moved.key, moved.user, moved.tool)).Error.Message, "belongs to another user", moved.to)
	}
}
