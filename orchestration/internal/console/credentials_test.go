package console_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestReloadingANewKeysPageCreatesNoSecond(t *testing.T) {
	r := startControlled(t)
	root, inFile := signedIn(r, "root"), len(testreplica.All(r, r.Keys(r.Ctx)))
	openForm := func() (send func() page) {
		once := regexp.MustCompile(`name="once" value="(\w+)"`).FindStringSubmatch(root.get("/controls/keys/new").html)[1]
		return func() page { return root.post("/controls/keys", "once", once, "name", "kim", "role", "auditor") }
	}
	send := openForm()
	assert.Equal(t, http.StatusCreated, send().StatusCode)
	assert.Contains(t, send().html, "This form has created its key already")
	assert.Len(t, testreplica.All(r, r.Keys(r.Ctx)), inFile+1)
	assert.Equal(t, http.StatusCreated, openForm()().StatusCode, "a rotation needs a second of the same kind")
}

func TestAUsersTokenIsFoundAndRevoked(t *testing.T) {
	r := startControlled(t)
	minted, err := r.As("app").CreateUserToken(r.Ctx, api.NewUserToken{User: "<b>ada", Agent: "a"})
	require.NoError(t, err)
	root, seen := signedIn(r, "root"), signedIn(r, "audrey").get("/controls/tokens").source
	assert.Regexp(t, `(?s)&lt;b&gt;ada.*by app.*>active<`, seen)
	assert.NotRegexp(t, "Revoke|"+minted.Token, seen)
	assert.Contains(t, root.get("/controls/tokens?user=ben").html, "None matches")

	asking := linkNamed(t, root.get("/controls/tokens").html, "Revoke")
	assert.Contains(t, root.get(asking).html, "Revoke this token?")
	assert.Regexp(t, `(?s)>revoked<.*by root`, root.post(asking).html)
}
