package keys_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const file = `
agents: {a: {tools: ["*"]}}
auth:
  trusted_proxies: [127.0.0.1]
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: narrow, key: narrow, roles: [admin], agents: ["shop_*", "?"]}
    - {name: acme-admin, key: acme-admin, roles: [admin], tenant: acme, expires_at: 2999-01-01}
    - {name: old, key: old-secret, roles: [admin], expires_at: 2020-01-01T09:00:00Z}
`

type replica struct{ *testreplica.Replica }

func start(t *testing.T) replica { return replica{testreplica.Start(t, file, scripted.AsTold)} }

func submitter(tenant string) api.NewKey {
	return api.NewKey{Name: "bot", Roles: []string{"submitter"}, Tenant: tenant}
}

func (r replica) create(order api.NewKey) api.CreatedKey {
	key, err := r.CreateKey(r.Ctx, order)
	require.NoError(r.T, err)
	return key
}

func (r replica) submitWith(secret string) error {
	_, err := r.As(secret).Submit(r.Ctx, testreplica.NewTask("hello"))
	return err
}

func failure[T any](_ T, err error) error { return err }

func TestAKeyWorksUntilItEnds(t *testing.T) {
	r := start(t)
	first, second := r.create(submitter("acme")), r.create(submitter("acme"))
	assert.Regexp(t, `^callyard_[A-Z2-7]{26}$`, first.Secret)
	task := r.Must(r.As(first.Secret).Submit(r.Ctx, testreplica.NewTask("hello")))
	assert.Equal(t, "acme", task.Tenant)
	stream := r.Open("GET /v1/tasks/"+task.ID+"/events", "", "Authorization", "Bearer "+first.Secret, "Accept", "text/event-stream")
	defer stream.Body.Close()
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	landsOn := func(response *http.Response, err error) string {
		require.NoError(t, err)
		return response.Request.URL.Path
	}
	assert.Equal(t, "/tasks", landsOn(browser.PostForm(r.Server+"/sign-in", url.Values{"key": {first.Secret}, "next": {"/tasks"}})))

	for range 2 {
		require.NoError(t, failure(r.RevokeKey(r.Ctx, first.ID)))
	}
	assert.ErrorContains(t, r.submitWith(first.Secret), "this key is revoked")
	assert.Equal(t, "/sign-in", landsOn(browser.Get(r.Server+"/tasks")))
	assert.ErrorIs(t, failure(r.ExpireKey(r.Ctx, first.ID, time.Time{})), contracts.Conflict)
	assert.NoError(t, failure(io.ReadAll(stream.Body)), "the stream ends")
	assert.NoError(t, failure(r.As(second.Secret).Task(r.Ctx, task.ID)), "a second key of the name owns the same tasks")

	require.NoError(t, failure(r.ExpireKey(r.Ctx, second.ID, time.Now().Add(time.Hour))))
	var changes []string
	for _, entry := range testreplica.All(r.Replica, r.Audit(r.Ctx, client.AuditFilter{Task: api.DefinitionsChain, Person: "root"})) {
		changes = append(changes, entry.Event.Data.(*api.KeyChanged).Change)
	}
	assert.Equal(t, []string{"created", "created", "revoked", "expiry"}, changes)
	listed := string(jsonx.Must(testreplica.All(r.Replica, r.Keys(r.Ctx))))
	assert.NotRegexp(t, "callyard_|old-secret", listed)
	assert.Contains(t, listed, `"expires_at":"2020-01-01T09:00:00Z","status":"expired"`)
	assert.ErrorContains(t, r.submitWith("old-secret"), "this key is expired")
	assert.ErrorContains(t, failure(r.RevokeKey(r.Ctx, "old")), "changed only there")

	none := submitter("")
	none.Agents = []string{}
	assert.ErrorIs(t, r.submitWith(r.create(none).Secret), contracts.Forbidden, "an empty list is stored as one")
}

func TestAKeyThatOneReplicaRevokesEndsOnAnother(t *testing.T) {
	t.Parallel()
	database, content := "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"), "models: {default: {base_url: SCRIPTED, model: scripted}}"+file
	one, other := replica{testreplica.StartOn(t, database, content, scripted.AsTold)}, replica{testreplica.StartOn(t, database, content, scripted.AsTold)}
	key := one.create(submitter("acme"))
	require.NoError(t, other.submitWith(key.Secret))
	task := one.Must(one.As(key.Secret).Submit(one.Ctx, testreplica.NewTask("hello")))
	stream := one.Open("GET /v1/tasks/"+task.ID+"/events", "", "Authorization", "Bearer "+key.Secret, "Accept", "text/event-stream")
	defer stream.Body.Close()

	require.NoError(t, failure(other.RevokeKey(other.Ctx, key.ID)))
	assert.ErrorContains(t, one.submitWith(key.Secret), "this key is revoked")
	assert.NoError(t, failure(io.ReadAll(stream.Body)), "the stream ends")
}

func TestAWaitEndsWithItsKey(t *testing.T) {
	r := start(t)
	r.AddTool("refund", contracts.Write)
	key := r.create(submitter(""))
	var waits sync.WaitGroup
	for route, body := range map[string]string{
		"POST /mcp?wait=10m":                 `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"refund","arguments":{}}}`,
		"POST /v1/chat/completions?wait=10m": `{"model":"a","messages":[{"role":"user","content":"refund {}"}]}`,
	} {
		waits.Go(func() {
			r.Do(route, body, "Authorization", "Bearer "+key.Secret, "Accept", "application/json, text/event-stream")
		})
	}
	require.Eventually(t, func() bool { return len(testreplica.All(r.Replica, r.Requests(r.Ctx, client.RequestFilter{}))) == 2 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, failure(r.RevokeKey(r.Ctx, key.ID)))
	waits.Wait()
	assert.NoError(t, r.Ctx.Err())
}

func TestATenantsAdminOnlyListsAndRevokesItsOwn(t *testing.T) {
	r := start(t)
	own, other, acme := r.create(submitter("acme")), r.create(submitter("rival")), r.As("acme-admin")
	assert.ErrorIs(t, failure(acme.CreateKey(r.Ctx, submitter("acme"))), contracts.Forbidden)
	assert.ErrorIs(t, failure(acme.ExpireKey(r.Ctx, own.ID, time.Time{})), contracts.Forbidden)
	for _, id := range []string{other.ID, "root"} {
		assert.ErrorIs(t, failure(acme.RevokeKey(r.Ctx, id)), contracts.NotFound)
	}
	assert.NoError(t, failure(acme.RevokeKey(r.Ctx, own.ID)))
	keys := testreplica.All(r.Replica, acme.Keys(r.Ctx))
	require.Len(t, keys, 2)
	assert.Equal(t, []string{"acme-admin", own.ID}, []string{keys[0].Name, keys[1].ID})
	trail := string(jsonx.Must(testreplica.All(r.Replica, acme.Audit(r.Ctx, client.AuditFilter{}))))
	assert.Contains(t, trail, own.ID)
	assert.NotContains(t, trail, other.ID)
}

func TestBadOrWiderKeysAreRefused(t *testing.T) {
	r := start(t)
	for order, problem := range map[string]string{
		`{"name":"temporal","roles":["admin"]}`:                              "name:",
		`{"name":"a\nb","roles":["admin"]}`:                                  "name:",
		`{"name":"b","roles":["finance"]}`:                                   "needs one of",
		`{"name":"b","roles":["admin"],"tools":["["]}`:                       "neither a name nor a glob",
		`{"name":"b","roles":["admin"],"tenant":"a\u0000"}`:                  "a tenant is",
		`{"name":"b","roles":["admin"],"expires_at":"2020-01-01T00:00:00Z"}`: "revoke it",
		`{"name":"b","roles":["admin"]}`:                                     "must be narrowed",
		`{"name":"b","roles":["admin"],"agents":["*"]}`:                      "must be narrowed",
		`{"name":"b","roles":["admin"],"agents":["a"],"tools":["refund"]}`:   "must be narrowed",
		`{"name":"b","roles":["approver","finance"],"agents":["a"]}`:         "may not give the role",
		`{"name":"b","roles":["submitter"],"agents":["shop_*","shop_eu"]}`:   `"secret"`,
	} {
		_, answer := r.Do("POST /v1/keys", order, "Authorization", "Bearer narrow")
		assert.Contains(t, answer, problem, order)
	}
	assert.ErrorIs(t, failure(r.As("narrow").ExpireKey(r.Ctx, r.create(submitter("")).ID, time.Time{})), contracts.Forbidden)
}

func TestWithNoAuthenticationNoKeyIsCreated(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	assert.ErrorContains(t, failure(r.CreateKey(r.Ctx, submitter(""))), "no authentication")
}

func TestARoleThatOnlyAStoredKeyHasIsSomebodys(t *testing.T) {
	r := start(t)
	const policy = `{"content":"strict: true\npolicies: [{tools: [refund], action: require_approval, approval: {role: finance}}]"}`
	_, answer := r.Do("POST /v1/definitions", policy)
	assert.Contains(t, answer, "which nobody has")
	r.create(api.NewKey{Name: "dana", Roles: []string{"approver", "finance"}})
	response, answer := r.Do("POST /v1/definitions", policy)
	assert.Equal(t, http.StatusOK, response.StatusCode, answer)
}

func TestEveryWayInLimitsWrongKeys(t *testing.T) {
	r := start(t)
	for i, route := range []string{"GET /v1/tasks", "POST /mcp", "POST /v1/chat/completions", "POST /v1/responses", "POST /sign-in"} {
		var answer string
		send := func(key string) (response *http.Response) {
			response, answer = r.Do(route, "key="+key, "Authorization", "Bearer "+key, "X-Forwarded-For", fmt.Sprint("192.0.2.", i), "Content-Type", "application/x-www-form-urlencoded")
			return response
		}
		send("root")
		limited := send("guess")
		assert.NotEqual(t, http.StatusTooManyRequests, limited.StatusCode, route)
		for n := 0; limited.StatusCode != http.StatusTooManyRequests && n < 1000; n++ {
			limited = send(fmt.Sprint("guess", n))
		}
		assert.Contains(t, answer, "try again in "+limited.Header.Get("Retry-After")+"s", route)
		assert.NotEqual(t, http.StatusTooManyRequests, send("root").StatusCode, route)
		assert.NotEqual(t, http.StatusTooManyRequests, send("").StatusCode, route)
	}
}
