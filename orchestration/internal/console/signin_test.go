package console_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAKeySignsInAndLeadsToNoOtherSite(t *testing.T) {
	r := startShop(t)
	assert.Equal(t, http.StatusForbidden, newVisitor(r).post("/sign-in", "key", "wrong").StatusCode)
	for _, next := range []string{"//other.invalid", `/\other.invalid`, "https://other.invalid", "/\t/other.invalid"} {
		v := newVisitor(r)
		v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		answer := v.post("/sign-in", "key", "controller", "next", next)
		assert.Equal(t, "/", answer.Header.Get("Location"))
		assert.True(t, answer.Cookies()[0].HttpOnly)
		assert.NotContains(t, answer.Cookies()[0].Value, "controller")
	}
}

func TestSingleSignOnTakesOnlyTheTokenThatItAskedFor(t *testing.T) {
	idp := issuer.Start(t)
	r := testreplica.Start(t, "auth: {oidc: {issuer: '"+idp.URL+
		"', audience: callyard, client_id: console, client_secret: console-secret, roles: {treasury: [approver]}}}\nagents: {a: {}}", scripted.AsTold)
	dana := newVisitor(r)
	assert.Contains(t, dana.get("/sign-in/oidc").html, "access_denied")
	assert.Equal(t, http.StatusForbidden, dana.get("/sign-in/callback?code=1&state=2").StatusCode)
	for _, wrong := range []issuer.Claims{{"nonce": "another"}, {"aud": "another"}} {
		idp.SignsIn(wrong)
		dana.get("/sign-in/oidc")
		assert.True(t, dana.isSignedOut(), wrong)
	}
	idp.SignsIn(issuer.Claims{"roles": "treasury"})
	assert.Equal(t, "/tools", dana.get("/sign-in/oidc?next=/tools").Request.URL.Path)
	assert.Contains(t, dana.get("/tasks").html, "dana has no role that may read tasks")
	assert.NotEmpty(t, testreplica.All(r, r.As(idp.Token(issuer.Claims{"roles": "treasury"})).Agents(r.Ctx)), "the API takes the issuer's tokens")
}

func TestFailedSingleSignOnsAreLimitedAndAGoodOneIsNot(t *testing.T) {
	idp := issuer.Start(t)
	r := testreplica.Start(t, "auth: {oidc: {issuer: '"+idp.URL+"', audience: callyard, client_id: console, client_secret: console-secret}}", scripted.AsTold)
	v := newVisitor(r)
	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	withCode := func(n int) int {
		atIssuer, err := v.get("/sign-in/oidc").Location()
		require.NoError(t, err)
		return v.get(fmt.Sprintf("/sign-in/callback?code=%d&state=%s", n, atIssuer.Query().Get("state"))).StatusCode
	}
	require.Equal(t, http.StatusForbidden, withCode(0))
	for n := 1; withCode(n) != http.StatusTooManyRequests; n++ {
		require.Less(t, n, 200, "no wrong code was counted")
	}
	for n := 0; v.get(fmt.Sprint("/sign-in/callback?state=", n)).StatusCode != http.StatusTooManyRequests; n++ {
		require.Less(t, n, 200, "no wrong state was counted")
	}
	idp.SignsIn(issuer.Claims{"roles": "approver"})
	assert.Equal(t, "/tools", newVisitor(r).get("/sign-in/oidc?next=/tools").Request.URL.Path)
}

func TestSigningOutEndsACopyOfTheCookieAndItsStreams(t *testing.T) {
	r := startShop(t)
	leaver, copied := signedIn(r, "root"), newVisitor(r)
	address, _ := url.Parse(r.Server)
	copied.Jar.SetCookies(address, leaver.Jar.Cookies(address))
	task := r.Ask("Hi")
	live, _ := http.NewRequestWithContext(r.Ctx, http.MethodGet, r.Server+"/tasks/"+task+"/live", nil)
	stream, err := copied.Do(live)
	require.NoError(t, err)
	first, _ := bufio.NewReader(stream.Body).ReadString('\n')
	assert.Contains(t, []string{"event: changed\n", ": still here\n"}, first)
	leaver.post("/sign-out")
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "Again"}))
	copied.read(stream, nil) // which returns when the stream has ended
	assert.True(t, copied.isSignedOut())
}
