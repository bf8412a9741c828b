package tenancy_test

// probe is a request that another tenant might try. In it, a word such as $TASK stands for one of acme's ids, and $OWN for a task of the caller's.
type probe struct {
	target, body string
	// unseen says that acme would get the same answer.
	unseen bool
}

func ask(targets ...string) (probes []probe) {
	for _, target := range targets {
		probes = append(probes, probe{target: target})
	}
	return probes
}

func send(target string, bodies ...string) (probes []probe) {
	for _, body := range bodies {
		probes = append(probes, probe{target: target, body: body})
	}
	return probes
}

func rpc(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`
}

// What acme has sent. A copy from globex must not join it.
const (
	firstTask = `{"agent":"a","user":"ada","input":"hello"}`
	slowCall  = `{"tool":"slow","user":"ada"}`
	chat      = `{"model":"a","user":"ada","messages":[{"role":"user","content":"locate {}"}],"tools":[{"type":"function","function":{"name":"locate"}}]}`
	response  = `{"model":"a","user":"ada","input":"hello"}`
	pause     = `{"tools":["idle"],"reason":"Incident"}`
	newKey    = `{"name":"late","roles":["admin"],"tenant":"acme"}`
	tokens    = `{"access_token":"token"}`
	evalRun   = `{"report":{"suite":"s","repeat":1,"models":[{"cases":[{"name":"c","trials":[{"verdict":"passed"}]}]}]}}`
)

var (
	askingCall = rpc("tools/call", `{"name":"asking"}`)
	initialize = rpc("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
)

// Whatever MCP offers beyond these needs a probe of its own.
var (
	probedCapabilities = []string{"tools", "tasks"}
	probedOwnTools     = []string{"callyard_answer", "callyard_status"}
)

// probes has every route. Each request has the Idempotency-Key that acme has used for that route.
var probes = map[string][]probe{
	"POST /v1/tasks": send("/v1/tasks?wait=1m", firstTask),
	"POST /v1/calls": send("/v1/calls", slowCall),
	"GET /v1/tasks": ask("/v1/tasks", "/v1/tasks?user=ada", "/v1/tasks?status=waiting", "/v1/tasks?tenant=acme",
		"/v1/tasks?text=hello", "/v1/tasks?user_contains=ad", "/v1/tasks?tool=refund", "/v1/tasks?decision=approved"),
	"POST /v1/tasks/{id}/messages": {
		{target: "/v1/tasks/$TASK/messages?wait=1m", body: `{"input":"more"}`}, {target: "/v1/tasks/$OWN/messages?wait=1m", body: `{"files":["$FILE"]}`},
	},
	"GET /v1/tasks/{id}":                         ask("/v1/tasks/$TASK"),
	"DELETE /v1/tasks/{id}":                      ask("/v1/tasks/$TASK"),
	"GET /v1/tasks/{id}/events":                  ask("/v1/tasks/$TASK/events"),
	"GET /v1/tasks/{id}/prompts/{seq}":           ask("/v1/tasks/$TASK/prompts/2"),
	"GET /v1/tasks/{id}/calls/{call}/result":     {{target: "/v1/tasks/$TASK/calls/$CALL/result"}, {target: "/v1/tasks/$OWN/calls/$CALL/result", unseen: true}},
	"GET /v1/tasks/{id}/reminders":               ask("/v1/tasks/$TASK/reminders"),
	"DELETE /v1/tasks/{id}/reminders/{reminder}": {{target: "/v1/tasks/$TASK/reminders/$REMINDER"}, {target: "/v1/tasks/$OWN/reminders/$REMINDER", unseen: true}},
	"POST /v1/tasks/{id}/cancel":                 ask("/v1/tasks/$WAITING/cancel"),
	"POST /v1/tasks/{id}/undo":                   ask("/v1/tasks/$TASK/undo"),
	"POST /v1/cancellations":                     send("/v1/cancellations", `{"user":"ada"}`, `{"agent":"a"}`, `{"tool":"refund"}`, `{"tenant":"acme"}`),

	"POST /v1/files":     send("/v1/files?tenant=acme", "bytes"),
	"GET /v1/files/{id}": ask("/v1/files/$FILE", "/v1/files/$UPLOAD"),

	"GET /v1/requests":       ask("/v1/requests", "/v1/requests?status=all", "/v1/requests?task=$WAITING", "/v1/requests?tool=refund&agent=a"),
	"POST /v1/decisions":     send("/v1/decisions", `{"requests":["$REQUEST"],"decision":"approve"}`),
	"GET /v1/requests/{id}":  ask("/v1/requests/$REQUEST"),
	"POST /v1/requests/{id}": send("/v1/requests/$REQUEST", `{"decision":"approve"}`),

	"POST /v1/pauses":        send("/v1/pauses", pause, `{"tenant":"acme","reason":"Spite"}`),
	"GET /v1/pauses":         ask("/v1/pauses"),
	"DELETE /v1/pauses/{id}": ask("/v1/pauses/$PAUSE"),

	"GET /v1/audit":               ask("/v1/audit", "/v1/audit?task=$TASK", "/v1/audit?task=definitions", "/v1/audit?person=app", "/v1/audit?tool=refund"),
	"GET /v1/audit/chains":        ask("/v1/audit/chains", "/v1/audit/chains?task=$TASK", "/v1/audit/chains?task=definitions"),
	"GET /v1/audit/calls":         ask("/v1/audit/calls", "/v1/audit/calls?call=$CALL"),
	"GET /v1/totals":              ask("/v1/totals", "/v1/totals?key=ada"),
	"GET /v1/usage":               ask("/v1/usage", "/v1/usage?by=tenant", "/v1/usage?by=user", "/v1/usage?user=ada"),
	"GET /v1/users/{user}/export": ask("/v1/users/ada/export", "/v1/users/ada/export?tenant=acme"),
	"DELETE /v1/users/{user}":     ask("/v1/users/ada", "/v1/users/app", "/v1/users/ada?tenant=acme"),

	"POST /v1/user-tokens":        send("/v1/user-tokens", `{"user":"ada","agent":"a"}`, `{"user":"ada","agent":"a","tenant":"acme"}`),
	"GET /v1/user-tokens":         ask("/v1/user-tokens", "/v1/user-tokens?user=ada", "/v1/user-tokens?tenant=acme"),
	"DELETE /v1/user-tokens/{id}": ask("/v1/user-tokens/$MINTED"),

	"GET /v1/keys":               ask("/v1/keys"),
	"POST /v1/keys":              send("/v1/keys", newKey, `{"name":"late","roles":["admin"]}`),
	"POST /v1/keys/{id}/expiry":  {{target: "/v1/keys/$KEY/expiry", body: `{"expires_at":"2100-01-01T00:00:00Z"}`, unseen: true}},
	"DELETE /v1/keys/{id}":       ask("/v1/keys/$KEY"),
	"GET /v1/audit/checkpoints":  ask("/v1/audit/checkpoints"),
	"GET /v1/audit/signed-tasks": ask("/v1/audit/signed-tasks"),
	"GET /v1/audit/signed-keys":  ask("/v1/audit/signed-keys"),

	"GET /v1/agents":          ask("/v1/agents"),
	"GET /v1/tools":           ask("/v1/tools"),
	"GET /v1/tools/{name}":    ask("/v1/tools/slow"),
	"DELETE /v1/tools/{name}": ask("/v1/tools/idle"),

	"GET /v1/tools/{name}/versions": ask("/v1/tools/broken/versions"),
	"GET /v1/tools/{name}/workers":  ask("/v1/tools/broken/workers"),
	"GET /v1/tools/{name}/failures": ask("/v1/tools/broken/failures", "/v1/tools/broken/failures?cursor=99.$FAILED", "/v1/tools/broken/failures?tenant=acme"),
	"GET /tools/{name}":             ask("/tools/broken", "/tools/broken?failures=99.$FAILED", "/tools/slow"),
	"POST /tools/{name}":            send("/tools/idle", "run=dry&tenant=acme"),

	"GET /audit":         ask("/audit", "/audit?task=$TASK", "/audit?person=app&order=oldest", "/audit?tenant=acme"),
	"GET /audit/export":  ask("/audit/export", "/audit/export?task=$TASK", "/audit/export?tenant=acme"),
	"GET /audit/verify":  ask("/audit/verify"),
	"POST /audit/verify": send("/audit/verify", "", "task=$TASK", "task=definitions", "tenant=acme", `so_far={"Tenant":"acme"}`),

	"POST /v1/eval-runs":                send("/v1/eval-runs", evalRun),
	"GET /v1/eval-runs":                 ask("/v1/eval-runs", "/v1/eval-runs?tenant=acme"),
	"GET /v1/eval-runs/{id}":            ask("/v1/eval-runs/$EVAL"),
	"GET /v1/eval-runs/{id}/comparison": ask("/v1/eval-runs/$EVAL/comparison?baseline=$BASELINE"),
	"DELETE /v1/eval-runs/{id}":         ask("/v1/eval-runs/$EVAL"),
	"GET /evaluations":                  ask("/evaluations"),
	"GET /evaluations/{id}":             ask("/evaluations/$EVAL"),
	"GET /evaluations/compare":          ask("/evaluations/compare?run=$EVAL&baseline=$BASELINE"),
	"POST /evaluations/{id}/delete":     ask("/evaluations/$BASELINE/delete"),

	"GET /v1/definitions":                        ask("/v1/definitions"),
	"POST /v1/definitions":                       send("/v1/definitions", `{"content":"agents: {b: {}}"}`, `{"content":"playbooks: [`+playbook+`]"}`),
	"POST /v1/playbook-trials":                   send("/v1/playbook-trials", `{"content":"`+playbook+`"}`),
	"GET /v1/definitions/{kind}/{name}":          ask("/v1/definitions/policy/policies"),
	"DELETE /v1/definitions/{kind}/{name}":       ask("/v1/definitions/playbook/asking"),
	"POST /v1/definitions/{kind}/{name}/restore": send("/v1/definitions/playbook/asking/restore", `{"version":1}`),
	"GET /v1/warnings":                           ask("/v1/warnings"),
	"GET /v1/triggers":                           ask("/v1/triggers"),
	"POST /v1/triggers/{name}/runs":              ask("/v1/triggers/nightly/runs"),
	"POST /v1/triggers/{name}":                   send("/v1/triggers/nightly", `{}`),
	"POST /slack/actions":                        {{target: "/slack/actions", body: "payload=$REQUEST", unseen: true}},
	"POST /v1/callbacks/{call}/{secret}":         {{target: "/v1/callbacks/$CALL/guess", body: `{"result":1}`, unseen: true}},

	"GET /v1/connections":                           ask("/v1/connections", "/v1/connections?user=ada", "/v1/connections?tenant=acme"),
	"PUT /v1/users/{user}/connections/{name}":       send("/v1/users/ada/connections/calendar", tokens),
	"DELETE /v1/users/{user}/connections/{name}":    ask("/v1/users/bob/connections/calendar", "/v1/users/ada/connections/calendar?tenant=acme"),
	"POST /v1/users/{user}/connections/{name}/link": ask("/v1/users/ada/connections/calendar/link?tenant=acme"),
	"POST /v1/consents":                             send("/v1/consents", `{"code":"guess","user":"ada"}`, `{"code":"guess","user":"ada","tenant":"acme"}`),
	"GET /v1/connection-keys":                       ask("/v1/connection-keys"),
	"GET /connect/{id}":                             {{target: "/connect/$REQUEST", unseen: true}},
	"GET /connections/{name}/client.json":           ask("/connections/calendar/client.json"),
	"GET /connections/{name}/callback":              ask("/connections/calendar/callback?state=guess&code=guess"),

	"GET /v1/models":            ask("/v1/models"),
	"GET /v1/models/{model...}": ask("/v1/models/a"),
	"GET /v1/responses/{id}":    ask("/v1/responses/$RESPONSE"),
	"POST /v1/responses":        send("/v1/responses", response, `{"model":"a","user":"ada","input":"more","previous_response_id":"$RESPONSE"}`),
	"POST /v1/chat/completions": send("/v1/chat/completions", chat, `{"model":"a","user":"ada","messages":[{"role":"user","content":"locate {}"},
		{"role":"assistant","tool_calls":[{"id":"$CLIENTCALL","type":"function","function":{"name":"locate","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"$CLIENTCALL","content":"Oslo"}]}`),

	"POST /mcp": append(send("/mcp", initialize, rpc("ping", `{}`), rpc("tools/list", `{}`), askingCall,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`,
		rpc("tools/call", `{"name":"callyard_status","arguments":{"handle":"$HANDLE"}}`),
		rpc("tools/call", `{"name":"callyard_answer","arguments":{"handle":"$HANDLE","request":"$QUESTION","answer":"Because"}}`),
		rpc("tools/call", `{"name":"inspect","arguments":{"photo":"$FILE"}}`)), dialogsAndTasks...),
	"GET /.well-known/oauth-protected-resource":         ask("/.well-known/oauth-protected-resource"),
	"GET /.well-known/oauth-protected-resource/mcp":     ask("/.well-known/oauth-protected-resource/mcp"),
	"OPTIONS /.well-known/oauth-protected-resource":     ask("/.well-known/oauth-protected-resource"),
	"OPTIONS /.well-known/oauth-protected-resource/mcp": ask("/.well-known/oauth-protected-resource/mcp"),

	"GET /v1/overview":                    ask("/v1/overview?period=week", "/v1/overview?period=month&tenant=acme"),
	"GET /v1/locks":                       ask("/v1/locks", "/v1/locks?tenant=acme"),
	"GET /overview":                       ask("/overview?period=week", "/overview?period=week&split=agent", "/overview?period=week&tenant=acme"),
	"GET /controls":                       ask("/controls"),
	"GET /controls/banner":                ask("/controls/banner"),
	"GET /controls/pauses/new":            ask("/controls/pauses/new?tool=refund", "/controls/pauses/new?tenant=acme"),
	"POST /controls/pauses":               send("/controls/pauses", "tool=idle&reason=Incident", "tenant=acme&reason=Spite"),
	"GET /controls/pauses/{id}":           ask("/controls/pauses/$PAUSE"),
	"POST /controls/pauses/{id}":          ask("/controls/pauses/$CONSOLEPAUSE"),
	"GET /controls/cancel":                ask("/controls/cancel?user=ada", "/controls/cancel?agent=a", "/controls/cancel?tenant=acme"),
	"POST /controls/cancel":               send("/controls/cancel", "tasks=$QUEUED"),
	"GET /controls/triggers":              ask("/controls/triggers"),
	"GET /controls/triggers/{name}":       ask("/controls/triggers/nightly"),
	"GET /controls/triggers/{name}/fire":  ask("/controls/triggers/nightly/fire"),
	"POST /controls/triggers/{name}/fire": ask("/controls/triggers/nightly/fire"),
	"GET /controls/totals":                ask("/controls/totals", "/controls/totals?key=ada", "/controls/totals?tenant=acme"),
	"GET /controls/locks":                 ask("/controls/locks", "/controls/locks?tenant=acme"),
	"GET /controls/keys":                  ask("/controls/keys"),
	"GET /controls/keys/new":              ask("/controls/keys/new"),
	"POST /controls/keys":                 send("/controls/keys", "name=late&role=admin&tenant=acme"),
	"GET /controls/keys/{id}/expiry":      {{target: "/controls/keys/$KEY/expiry", unseen: true}},
	"POST /controls/keys/{id}/expiry":     {{target: "/controls/keys/$KEY/expiry", body: "expires=2100-01-01T00:00", unseen: true}},
	"GET /controls/keys/{id}/revoke":      ask("/controls/keys/$KEY/revoke"),
	"POST /controls/keys/{id}/revoke":     ask("/controls/keys/$KEY/revoke"),
	"GET /controls/tokens":                ask("/controls/tokens", "/controls/tokens?tenant=acme"),
	"GET /controls/tokens/{id}/revoke":    ask("/controls/tokens/$MINTED/revoke"),
	"POST /controls/tokens/{id}/revoke":   ask("/controls/tokens/$MINTED/revoke"),

	"GET /assets/{file}":    ask("/assets/mark.svg"),
	"GET /sign-in":          ask("/sign-in"),
	"POST /sign-in":         send("/sign-in", "key=globex-admin"),
	"GET /sign-in/oidc":     ask("/sign-in/oidc"),
	"GET /sign-in/callback": ask("/sign-in/callback"),
	"GET /sign-in/done":     ask("/sign-in/done"),
	"POST /sign-out":        ask("/sign-out"),
	"GET /{$}":              ask("/", "/?show=all", "/?decided=$REQUEST"),
	"GET /decisions":        ask("/decisions?id=$REQUEST"),
	"POST /decisions":       {{target: "/decisions", body: "id=$REQUEST&decision=approve", unseen: true}},
	"GET /requests/{id}":    ask("/requests/$REQUEST"),
	"POST /requests/{id}":   send("/requests/$REQUEST", "decision=approve"),
	"GET /files/{id}":       ask("/files/$FILE"),
	"GET /tools":            ask("/tools"),

	"GET /tasks":                                   ask("/tasks", "/tasks?user=ada&evaluations=too", "/tasks?tenant=acme", "/tasks?text=hello", "/tasks?text=$TASK", "/tasks?tool=refund"),
	"GET /tasks/new":                               ask("/tasks/new"),
	"POST /tasks":                                  send("/tasks", "agent=a&input=hello&tenant=acme"),
	"GET /tasks/{id}":                              ask("/tasks/$TASK"),
	"GET /tasks/{id}/live":                         ask("/tasks/$TASK/live"),
	"GET /tasks/{id}/calls/{call}/result":          {{target: "/tasks/$TASK/calls/$CALL/result"}, {target: "/tasks/$OWN/calls/$CALL/result", unseen: true}},
	"GET /tasks/{id}/prompts/{seq}":                ask("/tasks/$TASK/prompts/2", "/tasks/$TASK/prompts/2?download"),
	"POST /tasks/{id}/undo":                        {{target: "/tasks/$TASK/undo"}, {target: "/tasks/$OWN/undo", body: "plan=$TASK", unseen: true}},
	"POST /tasks/{id}/messages":                    send("/tasks/$TASK/messages", "input=more"),
	"POST /tasks/{id}/cancel":                      ask("/tasks/$WAITING/cancel"),
	"POST /tasks/{id}/reminders/{reminder}/cancel": ask("/tasks/$TASK/reminders/$REMINDER/cancel"),

	"GET /playbooks":                 ask("/playbooks"),
	"GET /playbooks/~new":            ask("/playbooks/~new"),
	"GET /playbooks/{name}":          ask("/playbooks/asking"),
	"POST /playbooks":                send("/playbooks", "action=save&source="+playbook),
	"POST /playbooks/{name}/restore": send("/playbooks/asking/restore", "version=1"),

	"GET /definitions":                        ask("/definitions"),
	"GET /definitions/{kind}/~new":            ask("/definitions/agent/~new"),
	"GET /definitions/{kind}/{name}":          ask("/definitions/policy/policies", "/definitions/agent/a"),
	"POST /definitions/{kind}":                send("/definitions/playbook", "action=hints&before=s", "action=try&source="+playbook),
	"POST /definitions/{kind}/{name}/restore": send("/definitions/playbook/asking/restore", "version=1"),
}

const playbook = "{name: other, description: Another., steps: [{id: only, ask: {question: Why}}]}"
