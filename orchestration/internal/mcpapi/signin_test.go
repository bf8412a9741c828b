package mcpapi_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const (
	metadata = "/.well-known/oauth-protected-resource"
	listing  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func startWithIssuer(t *testing.T, settings string) (*testreplica.Replica, *issuer.Issuer) {
	idp := issuer.Start(t)
	return testreplica.Start(t, `policies: [{tools: [pay], action: allow, confirm: true}]
auth: {keys: [{name: root, key: root, roles: [admin]}], oidc: {issuer: `+idp.URL+`, audience: callyard}, mcp: `+settings+"}", scripted.AsTold), idp
}

func TestTheChallengeLeadsToMetadataForTheURLThatWasUsed(t *testing.T) {
	r, idp := startWithIssuer(t, "{scopes: [openid, 'api://callyard/use']}")
	for query, kept := range map[string]string{"": "", "?wait=50s": "?wait=50s", `?a="b"`: ""} {
		response, _ := r.Do("POST /mcp"+query, listing, "Authorization", "", "Host", "other.example")
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
		assert.Equal(t, `Bearer resource_metadata="`+r.Server+metadata+"/mcp"+kept+`", scope="openid api://callyard/use"`, response.Header.Get("WWW-Authenticate"))

		for _, path := range []string{metadata + "/mcp", metadata} {
			response, body := r.Do("GET "+path+query, "", "Authorization", "", "Host", "other.example")
			assert.Equal(t, "*", response.Header.Get("Access-Control-Allow-Origin"))
			assert.JSONEq(t, `{"resource":"`+r.Server+"/mcp"+kept+`","resource_name":"Callyard","authorization_servers":["`+idp.URL+`"],
				"scopes_supported":["openid","api://callyard/use"],"bearer_methods_supported":["header"]}`, body)
		}
	}
	preflight, _ := r.Do("OPTIONS "+metadata+"/mcp", "", "Authorization", "")
	assert.Equal(t, []any{http.StatusOK, "*"}, []any{preflight.StatusCode, preflight.Header.Get("Access-Control-Allow-Headers")})
}

func TestWithKeysOnlyNoSignInIsOffered(t *testing.T) {
	r := testreplica.Start(t, "auth: {keys: [{name: root, key: root, roles: [admin]}]}", scripted.AsTold)
	response, _ := r.Do("POST /mcp", listing, "Authorization", "Bearer wrong")
	assert.Equal(t, "Bearer", response.Header.Get("WWW-Authenticate"))
	response, _ = r.Do("GET "+metadata+"/mcp", "")
	assert.Equal(t, http.StatusNotFound, response.StatusCode)
}

func TestATokenForTheMCPServerServesOnlyThere(t *testing.T) {
	r, idp := startWithIssuer(t, "{scopes: []}")
	own := r.Server + "/mcp"
	for _, c := range []struct {
		route    string
		audience any
		status   int
	}{
		{"POST /mcp", "callyard", 200},
		{"POST /mcp", []string{"other", own}, 200},
		{"POST /mcp?wait=5s", own, 200},
		{"POST /mcp?wait=5s", own + "?wait=5s", 200},
		{"POST /mcp", "http://other.example/mcp", 401},
		{"POST /mcp", r.Server, 401},
		{"POST /mcp", nil, 401},
		{"GET /v1/tasks", "callyard", 200},
		{"GET /v1/tasks", own, 401},
		{"POST /v1/chat/completions", own, 401},
	} {
		token := idp.Token(issuer.Claims{"aud": c.audience, "roles": "submitter"})
		response, body := r.Do(c.route, listing, "Accept", accept, "Authorization", "Bearer "+token, "Host", "other.example")
		assert.Equal(t, c.status, response.StatusCode, "%v: %s", c, body)
	}

	response, _ := r.Do("POST /mcp", listing, "Authorization", "Bearer "+idp.Token(issuer.Claims{"exp": 1}))
	assert.Equal(t, `Bearer resource_metadata="`+r.Server+metadata+`/mcp", error="invalid_token"`, response.Header.Get("WWW-Authenticate"))
	response, _ = r.Do("POST /mcp", listing, "Authorization", "Bearer "+idp.Token(nil))
	assert.Equal(t, http.StatusForbidden, response.StatusCode)
	assert.Empty(t, response.Header.Get("WWW-Authenticate"), "signing in again would give no role")
}

func TestAPersonIsTheUserOfTheirCallsAndCanNameNoOther(t *testing.T) {
	r, idp := startWithIssuer(t, "{users: [staff]}")
	r.AddTool("pay", contracts.Write)
	dana, backend := idp.Token(issuer.Claims{"roles": "staff"}), idp.Token(issuer.Claims{"sub": "shop", "roles": "submitter"})
	assert.Empty(t, r.Await(taskOf(r, callOf(1, "pay", "{}"), "Authorization", "Bearer "+backend), api.Waiting).User)
	task := taskOf(r, callOf(1, "pay", "{}"), "Authorization", "Bearer "+dana)
	assert.Equal(t, "dana", r.Await(task, api.Waiting).User)

	_, err := r.As(dana).Call(r.Ctx, api.NewCall{Tool: "pay", Origin: api.Origin{User: "erik"}})
	require.ErrorIs(t, err, contracts.Forbidden)
	confirmation := r.OpenRequest(task).ID
	_, err = r.As(idp.Token(issuer.Claims{"sub": "erik", "roles": "staff"})).Decide(r.Ctx, confirmation, api.Decision{Decision: api.Approve})
	require.ErrorIs(t, err, contracts.NotFound)
	_, err = r.As(dana).Decide(r.Ctx, confirmation, api.Decision{Decision: api.Approve})
	require.NoError(t, err)
	r.Await(task, api.Completed)
}

func TestAPersonCanFollowAHandlesLinkIntoTheConsole(t *testing.T) {
	r := testreplica.Start(t, `policies: [{action: allow, confirm: true}]
auth: {keys: [{name: root, key: root, roles: [admin]}, {name: dana, key: dana, roles: [staff]}], mcp: {users: [staff]}}`, scripted.AsTold)
	r.AddTool("pay", contracts.Write)
	task := taskOf(r, callOf(1, "pay", "{}"), "Authorization", "Bearer dana")
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	statusOf := func(response *http.Response, err error) int {
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	require.Equal(t, http.StatusOK, statusOf(browser.PostForm(r.Server+"/sign-in", url.Values{"key": {"dana"}})))
	for path, status := range map[string]int{"/requests/" + r.OpenRequest(task).ID: 200, "/tasks/" + task: 200, "/tasks/new": 403} {
		assert.Equal(t, status, statusOf(browser.Get(r.Server+path)), path)
	}
}
