package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const controlled = `
models: {default: {base_url: SCRIPTED, model: scripted, price: {input: 1000, output: 1000}}}
agents: {a: {tools: ['*']}, other: {}}
totals: {refunded: {tools: [refund], sum: args.amount, per: user}}
policies: [{tools: [ship], lock: "'order-' + string(args.order)", action: allow}]
triggers:
  nightly: {every: 24h, agent: a, input: hello}
  ticket: {webhook: {verify: github, secret: a-long-enough-secret}, when: body.open, agent: a, input: "{{ body.text }}"}
auth:
  operators: [oncall]
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: app, key: app, roles: [submitter]}
    - {name: audrey, key: audrey, roles: [auditor]}
    - {name: edith, key: edith, roles: [editor]}
    - {name: oncall, key: oncall, roles: [oncall]}
    - {name: acme, key: acme, roles: [admin], tenant: acme}
`

func startControlled(t *testing.T) *testreplica.Replica {
	r := testreplica.StartWithModels(t, controlled, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.AddTool("ship", contracts.Write)
	r.AnswerWith("ship", func(int) contracts.Outcome { return "" })
	return r
}

func refundOf(r *testreplica.Replica, key, user string) string {
	task := testreplica.NewTask(`refund {"amount":20}`)
	task.User = user
	return r.Await(r.Must(r.As(key).Submit(r.Ctx, task)).ID, api.Waiting).ID
}

var controlLink = regexp.MustCompile(`href="(/(?:controls|overview)[^"]*)"`)

func TestControlsFollowTheRightsOfTheAPI(t *testing.T) {
	r := startControlled(t)
	_, err := r.Pause(r.Ctx, api.NewPause{Reason: "Incident"})
	require.NoError(t, err)
	_, err = r.CreateKey(r.Ctx, api.NewKey{Name: "new", Roles: []string{"auditor"}, Tenant: "acme"})
	require.NoError(t, err)
	for _, key := range []string{"root", "app", "audrey", "edith", "oncall", "acme"} {
		v := signedIn(r, key)
		for page, route := range map[string]string{
			"GET /overview": "GET /v1/overview", "GET /controls": "GET /v1/pauses", "GET /controls/pauses/new": "POST /v1/pauses",
			"POST /controls/pauses": "POST /v1/pauses", "GET /controls/pauses/p": "DELETE /v1/pauses/p", "POST /controls/pauses/p": "DELETE /v1/pauses/p",
			"GET /controls/cancel": "POST /v1/cancellations", "POST /controls/cancel": "POST /v1/cancellations",
			"GET /controls/triggers": "GET /v1/triggers", "GET /controls/triggers/t": "GET /v1/triggers",
			"GET /controls/triggers/t/fire": "POST /v1/triggers/t/runs", "POST /controls/triggers/t/fire": "POST /v1/triggers/t/runs",
			"GET /controls/totals": "GET /v1/totals", "GET /controls/locks": "GET /v1/locks",
			"GET /controls/keys": "GET /v1/keys", "GET /controls/keys/new": "POST /v1/keys", "POST /controls/keys": "POST /v1/keys",
			"GET /controls/keys/k/expiry": "POST /v1/keys/k/expiry", "POST /controls/keys/k/expiry": "POST /v1/keys/k/expiry",
			"GET /controls/keys/k/revoke": "DELETE /v1/keys/k", "POST /controls/keys/k/revoke": "DELETE /v1/keys/k",
			"GET /controls/tokens":          "GET /v1/user-tokens",
			"GET /controls/tokens/t/revoke": "DELETE /v1/user-tokens/t", "POST /controls/tokens/t/revoke": "DELETE /v1/user-tokens/t",
		} {
			method, path, _ := strings.Cut(page, " ")
			answer := v.get(path)
			if method == http.MethodPost {
				answer = v.post(path)
			}
			byAPI, _ := r.Do(route, "", "Authorization", "Bearer "+key)
			assert.Equal(t, byAPI.StatusCode == http.StatusForbidden, answer.StatusCode == http.StatusForbidden, "%s: %s", key, page)
		}

		// No link leads to a refusal.
		for queue, seen := []string{"/controls"}, map[string]bool{}; len(queue) > 0; queue = queue[1:] {
			shown := v.get(queue[0])
			assert.Equal(t, http.StatusOK, shown.StatusCode, "%s: %s", key, queue[0])
			for _, link := range controlLink.FindAllStringSubmatch(shown.html, -1) {
				if !seen[link[1]] {
					seen[link[1]], queue = true, append(queue, link[1])
				}
			}
		}
	}
}

func TestAPauseIsOnEveryPageUntilItsResume(t *testing.T) {
	r := startControlled(t)
	oncall, acme := signedIn(r, "oncall"), signedIn(r, "acme")
	asked := oncall.get("/controls/pauses/new?tool=refnud,+ship&agent=a").html
	assert.Contains(t, asked, "<b>All calls to refnud, ship by a</b>")
	assert.Contains(t, asked, `Did you mean "refund"?`)
	assert.Contains(t, oncall.post("/controls/pauses", "tool", ",", "reason", "Typo").html, "has commas and no name")
	assert.Contains(t, oncall.post("/controls/pauses", "reason", strings.Repeat("x", 1001)).html, "1000 characters")
	assert.Empty(t, testreplica.All(r, r.Pauses(r.Ctx)))

	for range 2 {
		oncall.post("/controls/pauses", "tool", "refund", "reason", "Globex <b>pays</b> twice", "once", "same")
	}
	pauses := testreplica.All(r, r.Pauses(r.Ctx))
	require.Len(t, pauses, 1)
	for _, path := range []string{"/tasks", "/tools", "/overview", "/controls/banner", "/tasks/none"} {
		assert.Contains(t, oncall.get(path).source, "All calls to refund are paused:</b> Globex &lt;b&gt;pays", path)
		assert.Contains(t, acme.get(path).html, "All calls to refund are paused", path)
		assert.NotContains(t, acme.get(path).html, "Globex", path)
	}
	assert.NotContains(t, newVisitor(r).get("/sign-in").html, "paused")
	assert.NotRegexp(t, "Globex|oncall|Resume…", acme.get("/controls").html)
	assert.Equal(t, http.StatusForbidden, acme.post("/controls/pauses/"+pauses[0].ID).StatusCode)

	assert.Contains(t, oncall.post("/controls/pauses/"+pauses[0].ID, "reason", "Mended").html, "Nothing is paused")
	assert.NotContains(t, acme.get("/tasks").html, "paused")
}

func TestOnlyTheListedTasksAreCancelled(t *testing.T) {
	r := startControlled(t)
	app := signedIn(r, "app")
	first, second, others := refundOf(r, "app", "ann"), refundOf(r, "app", "bob"), refundOf(r, "root", "ann")
	asked := app.get("/controls/cancel?tool=refund").html
	assert.Contains(t, asked, "Cancel the 2 tasks below?")
	assert.Contains(t, asked, fmt.Sprintf(`name="tasks" value="%s %s "`, second, first))

	later := refundOf(r, "app", "ann")
	done := app.post("/controls/cancel", "tasks", second+" "+first+" "+others, "tool", "refund").html
	assert.Contains(t, done, "Cancelled 2 of 3.")
	assert.Contains(t, done, "Cancel the 1 task below?")
	for id, status := range map[string]api.Status{first: api.Cancelled, second: api.Cancelled, others: api.Waiting, later: api.Waiting} {
		assert.Equal(t, status, r.Must(r.Task(r.Ctx, id)).Status)
	}
}

func TestATriggerIsFiredFromItsPage(t *testing.T) {
	r := startControlled(t)
	root := signedIn(r, "root")
	task := root.post("/controls/triggers/nightly/fire").Request.URL.Path
	require.Contains(t, task, "/tasks/task_")
	assert.Contains(t, root.get("/controls/triggers/nightly").html, task)
	assert.NotContains(t, signedIn(r, "edith").get("/controls/triggers/nightly").html, "/tasks/")

	fire := func(fields ...string) page { return root.post("/controls/triggers/ticket/fire", fields...) }
	assert.Contains(t, fire("body", `{"open": false}`).html, "Nothing was started")
	assert.Contains(t, fire("body", `{"open": true}`, "headers", "no colon").html, "has no colon")
	started := fire("body", `{"open": true, "text": "Hi"}`, "headers", "A: b\r\n\r\nC: d\r\n", "dry_run", "on").Request.URL.Path
	assert.True(t, r.Must(r.Task(r.Ctx, strings.TrimPrefix(started, "/tasks/"))).DryRun)
}

func TestTotalsAndLocksAreLookedUp(t *testing.T) {
	r := startControlled(t)
	audrey := signedIn(r, "audrey")
	for _, user := range []string{"ann", "ann", "bob"} {
		refundOf(r, "app", user)
	}
	sums := audrey.get("/controls/totals?key=ann").html
	assert.Contains(t, sums, ">40</td>")
	assert.NotContains(t, sums, "bob")

	ship := func(key string, order int) string {
		return r.Must(r.As(key).Call(r.Ctx, api.NewCall{Tool: "ship", Arguments: fmt.Appendf(nil, `{"order": %d}`, order)})).ID
	}
	holder, next, ofTenant := ship("app", 7), ship("app", 7), ship("acme", 7)
	for range 11 {
		ship("app", 7)
	}
	awaited := testreplica.All(r, r.Locks(r.Ctx, client.LockFilter{Awaited: true}))
	require.Len(t, awaited, 1)
	assert.Equal(t, []any{"order-7", holder, 12, 10, next}, []any{awaited[0].Value, awaited[0].Holder.Task, awaited[0].Waiting, len(awaited[0].Next), awaited[0].Next[0].Task})
	own := testreplica.All(r, r.As("acme").Locks(r.Ctx, client.LockFilter{}))
	require.Len(t, own, 1)
	assert.Equal(t, []string{"order-7", "acme", ofTenant}, []string{own[0].Value, own[0].Tenant, own[0].Holder.Task})
	assert.Regexp(t, "(?s)order-7.*"+holder+".*"+next+".*and 2 more", audrey.get("/controls/locks?awaited=true").html)
}

func TestAKeysSecretIsShownOnce(t *testing.T) {
	r := startControlled(t)
	root := signedIn(r, "root")
	refused := root.post("/controls/keys", "name", "kim", "other_roles", "finance")
	assert.Contains(t, refused.html, "needs one of")
	assert.Contains(t, refused.html, `value="kim"`)

	created := root.post("/controls/keys", "name", "kim", "role", "auditor", "other_roles", "finance, legal", "agents", "a", "expires", "2100-01-31T18:00")
	secret := regexp.MustCompile(`id="secret"[^>]*>(.+?)<`).FindStringSubmatch(created.html)[1]
	assert.Equal(t, []string{"/controls/keys", "no-store"}, []string{created.Request.URL.RequestURI(), created.Header.Get("Cache-Control")})
	keys := testreplica.All(r, r.As(secret).Keys(r.Ctx))
	key, kim := keys[len(keys)-1], signedIn(r, secret)
	assert.Equal(t, "[auditor finance legal] [a] 2100-01-31 18:00:00 +0000 UTC", fmt.Sprint(key.Roles, key.Agents, key.ExpiresAt))
	at := "/controls/keys/" + key.ID
	assert.NotContains(t, root.get("/controls/keys").html+root.get(at+"/expiry").html+root.get(at+"/revoke").html, secret)

	assert.Contains(t, root.post(at+"/expiry", "expires", "tomorrow").html, "must be a time such as")
	assert.NotContains(t, root.post(at+"/expiry", "expires", "").html, "2100")
	assert.False(t, kim.isSignedOut())
	assert.Contains(t, root.post(at+"/revoke").html, "revoked")
	assert.True(t, kim.isSignedOut())
}
