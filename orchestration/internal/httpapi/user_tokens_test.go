package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestATokenIsNoWiderThanItsMinter(t *testing.T) {
	r := startChat(t)
	for _, c := range []struct {
		key   string
		order api.NewUserToken
		want  contracts.Code
	}{
		{"clerk", adasToken, contracts.Forbidden},
		{"narrow", adasToken, contracts.Forbidden},
		{"narrow", api.NewUserToken{User: "ada", Agent: "b", Tenant: "globex"}, contracts.Forbidden},
		{mint(r, "app", adasToken).Key, adasToken, contracts.Forbidden},
		{"app", api.NewUserToken{User: "ada", Agent: "nobody"}, contracts.UnknownAgent},
		{"app", api.NewUserToken{Agent: "a"}, contracts.Invalid},
		{"app", api.NewUserToken{User: "ada", Agent: "a", Context: []byte("[]")}, contracts.Invalid},
		{"app", api.NewUserToken{User: "ada", Agent: "a", ExpiresIn: 3601}, contracts.Invalid},
	} {
		_, err := r.As(c.key).CreateUserToken(r.Ctx, c.order)
		assert.ErrorIs(t, err, c.want, "%v", c)
	}
	task := r.Must(mint(r, "narrow", api.NewUserToken{User: "ada", Agent: "b"}).Submit(r.Ctx, api.NewTask{Agent: "b", NewMessage: api.NewMessage{Input: "hi"}}))
	assert.Equal(t, "acme", r.Must(r.Task(r.Ctx, task.ID)).Tenant)
}

func TestATokenEnds(t *testing.T) {
	r := startChat(t)
	key, err := r.CreateKey(r.Ctx, api.NewKey{Name: "shop", Roles: []string{"submitter"}, ExpiresAt: time.Now().Add(5 * time.Minute)})
	require.NoError(t, err)
	minted, err := r.As(key.Secret).CreateUserToken(r.Ctx, adasToken)
	require.NoError(t, err)
	assert.False(t, minted.ExpiresAt.After(key.ExpiresAt))
	ada := r.As(minted.Token)
	task := r.Must(ada.Submit(r.Ctx, testreplica.NewTask("hello"), untilReady)).ID
	stream := r.Open("GET /v1/tasks/"+task+"/events", "", "Authorization", "Bearer "+ada.Key, "Accept", "text/event-stream")
	defer stream.Body.Close()
	_, err = r.RevokeKey(r.Ctx, key.ID)
	require.NoError(t, err)
	assert.Contains(t, inChat(r, ada, http.StatusUnauthorized, "GET /v1/tasks", ""), `"unauthenticated"`)
	_, err = io.ReadAll(stream.Body)
	assert.NoError(t, err, "its stream ends too")

	bob, inAcme := mint(r, "app", api.NewUserToken{User: "bob", Agent: "a"}), mint(r, "app", api.NewUserToken{User: "bob", Agent: "a", Tenant: "acme"})
	r.Do("DELETE /v1/users/bob", "")
	inChat(r, bob, http.StatusUnauthorized, "GET /v1/tasks", "")
	inChat(r, inAcme, http.StatusOK, "GET /v1/tasks", "")

	brief := mint(r, "app", api.NewUserToken{User: "cy", Agent: "a", ExpiresIn: 1})
	require.Eventually(t, func() bool {
		response, _ := r.Do("GET /v1/tasks", "", "Authorization", "Bearer "+brief.Key)
		return response.StatusCode == http.StatusUnauthorized
	}, time.Minute, 100*time.Millisecond)
	mint(r, "app", adasToken) // ends its row
	for range 100 {
		assert.Contains(t, inChat(r, brief, http.StatusUnauthorized, "GET /v1/tasks", ""), `"token_expired"`, "it is no guess")
	}
	status := 0
	for guess := 0; guess < 100 && status != http.StatusTooManyRequests; guess++ {
		response, _ := r.Do("GET /v1/tasks", "", "Authorization", fmt.Sprintf("Bearer %s%08x", inAcme.Key[:len(inAcme.Key)-8], guess))
		status = response.StatusCode
	}
	assert.Equal(t, http.StatusTooManyRequests, status)
	inChat(r, inAcme, http.StatusOK, "GET /v1/tasks", "")
	inChat(r, brief, http.StatusUnauthorized, "GET /v1/tasks", "")
}

func TestATokenEndsWithAChangeOfTheFile(t *testing.T) {
	t.Parallel()
	database, vouching := "sqlite:"+t.TempDir()+"/callyard.db", issuer.Start(t)
	with := func(auth string) *testreplica.Replica {
		return testreplica.StartOn(t, database, "models: {default: {base_url: SCRIPTED, model: scripted}}\nagents: {a: {}, b: {}}\nauth: "+auth, scripted.AsTold)
	}
	oidc := "oidc: {issuer: '" + vouching.URL + "', audience: callyard, roles_claim: roles}"
	first := with("{keys: [{name: app, key: app, roles: [submitter]}], " + oidc + "}")
	ends := time.Now().Add(5 * time.Minute).Unix()
	byIssuer, err := first.As(vouching.Token(issuer.Claims{"roles": []string{"submitter"}, "exp": ends})).CreateUserToken(first.Ctx, adasToken)
	require.NoError(t, err)
	assert.Equal(t, ends, byIssuer.ExpiresAt.Unix())
	tokens := []*client.Client{mint(first, "app", adasToken), first.As(byIssuer.Token), mint(with("{}"), "", adasToken)}
	for auth, works := range map[string]int{
		"{keys: [{name: app, key: app, roles: [submitter]}]}": 0,
		"{" + oidc + "}": 1,
		"{}":             2,
		"{keys: [{name: app, key: new, roles: [submitter]}]}":               -1,
		"{keys: [{name: app, key: app, roles: [auditor]}]}":                 -1,
		"{keys: [{name: app, key: app, roles: [submitter], agents: [b]}]}":  -1,
		"{keys: [{name: app, key: app, roles: [submitter], tenant: acme}]}": -1,
	} {
		r := with(auth)
		for i, token := range tokens {
			response, _ := r.Do("GET /v1/tasks", "", "Authorization", "Bearer "+token.Key)
			assert.Equal(t, i == works, response.StatusCode == http.StatusOK, "token %d with %s", i, auth)
		}
	}
}

func TestAUsersSubmissionsAreLimited(t *testing.T) {
	r := testreplica.Start(t, "agents: {a: {}}\nauth: {end_users: {submissions_per_minute: 1}}", scripted.AsTold)
	const hello = `{"agent":"a","input":"hello"}`
	for range 2 {
		inChat(r, mint(r, "", adasToken), http.StatusCreated, "POST /v1/tasks", hello, "Idempotency-Key", "a repeat does not count")
	}
	response, _ := r.Do("POST /v1/tasks", hello, "Authorization", "Bearer "+mint(r, "", adasToken).Key)
	assert.Equal(t, http.StatusTooManyRequests, response.StatusCode)
	assert.NotEqual(t, "1", response.Header.Get("Retry-After"))
	inChat(r, mint(r, "", api.NewUserToken{User: "bob", Agent: "a"}), http.StatusCreated, "POST /v1/tasks", hello)
}

func TestOnlyListedOriginsCallWithOnlyTokens(t *testing.T) {
	const shop = "https://shop.example.com"
	for name, keys := range map[string]string{"with keys": ", keys: [{name: root, key: root, roles: [admin]}]", "with no authentication": ""} {
		t.Run(name, func(t *testing.T) {
			r := testreplica.Start(t, "agents: {a: {}}\nauth: {end_users: {origins: ['"+shop+"']}"+keys+"}", scripted.AsTold)
			token := mint(r, "root", adasToken).Key
			from := func(origin, credential, route, body string) (status int, readable bool) {
				response, _ := r.Do(route, body, "Origin", origin, "Sec-Fetch-Site", "cross-site", "Authorization", "Bearer "+credential, "Access-Control-Request-Method", "POST")
				assert.Empty(t, response.Header.Get("Access-Control-Allow-Credentials"))
				assert.Equal(t, "Origin", response.Header.Get("Vary"))
				return response.StatusCode, response.Header.Get("Access-Control-Allow-Origin") == origin
			}
			for _, c := range []struct {
				credential, route, body string
				want                    int
			}{
				{"", "OPTIONS /v1/tasks", "", http.StatusNoContent},
				{token, "POST /v1/tasks", `{"agent":"a","input":"hello"}`, http.StatusCreated},
				{token, "POST /v1/tasks", `{`, http.StatusBadRequest},
				{token, "GET /v1/tasks/none", "", http.StatusNotFound},
				{"root", "GET /v1/tasks", "", http.StatusForbidden},
				{"", "POST /v1/tasks", `{"agent":"a","input":"hello"}`, http.StatusForbidden},
			} {
				status, readable := from(shop, c.credential, c.route, c.body)
				assert.Equal(t, []any{c.want, true}, []any{status, readable}, "%v", c)
			}
			for _, origin := range []string{"http://shop.example.com", shop + ".evil.example", shop + ":8443", "null"} {
				_, readable := from(origin, "", "OPTIONS /v1/tasks", "")
				assert.False(t, readable, origin)
			}
		})
	}
}
