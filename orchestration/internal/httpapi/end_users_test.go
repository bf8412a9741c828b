package httpapi_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// In chatShop, all that an end user must not see has the word "private" in it.
const chatShop = `
agents: {a: {tools: ['*', ask_user, handoff], instructions: private}, b: {}, short: {tools: ['*'], max_rounds: 1}}
policies:
  - {tools: [private_refund], summary: "Refund {amount} EUR", confirm: true, approval: {role: private}}
auth:
  end_users: {origins: ["https://shop.example.com"], submissions_per_minute: 8}
  keys:
    - {name: root, key: root, roles: [admin, private]}
    - {name: private-app, key: app, roles: [submitter]}
    - {name: narrow, key: narrow, roles: [submitter], agents: [b], tenant: acme}
    - {name: clerk, key: clerk, roles: [approver]}
`

var (
	adasToken  = api.NewUserToken{User: "ada", Agent: "a", Context: []byte(`{"plan":"private","id":7}`)}
	untilReady = client.Wait(time.Minute)
)

// startChat's model does as it is told, but keeps the tools' results to itself.
func startChat(t *testing.T) *testreplica.Replica {
	r := testreplica.Start(t, chatShop, func(request scripted.Request) scripted.Reply {
		if reply := scripted.AsTold(scriptedAbout(request)); reply.Calls != nil {
			return reply
		}
		return scripted.Reply{Text: "Done."}
	})
	r.AddTool("private_refund", contracts.Write)
	r.AddTool("private_find", contracts.Read)
	return r
}

// scriptedAbout spells out the user's words, which would otherwise bring "private" into the chat.
func scriptedAbout(request scripted.Request) scripted.Request {
	for i, message := range request.Messages {
		request.Messages[i].Content = strings.ReplaceAll(message.Content, "~", "private")
	}
	return request
}

func mint(r *testreplica.Replica, key string, order api.NewUserToken) *client.Client {
	r.T.Helper()
	minted, err := r.As(key).CreateUserToken(r.Ctx, order)
	require.NoError(r.T, err)
	return r.As(minted.Token)
}

// inChat requires a status, and that the answer has nothing private.
func inChat(r *testreplica.Replica, by *client.Client, status int, route, body string, headers ...string) string {
	r.T.Helper()
	response, answer := r.Do(route, body, append(headers, "Authorization", "Bearer "+by.Key)...)
	require.Equal(r.T, status, response.StatusCode, "%s %s: %s", route, body, answer)
	assert.NotContains(r.T, answer, "private", route)
	assert.NotRegexp(r.T, `_tokens":[1-9]|call_[0-9a-f]`, answer, route)
	return answer
}

func TestAnEndUserSeesOnlyTheChatAndDecidesOnlyTheirOwn(t *testing.T) {
	r := startChat(t)
	ada := mint(r, "app", adasToken)
	const input = `{"agent":"a","input":"~_find {\"q\":\"~\"}\nask_user {\"question\":\"Which order?\"}\n~_refund {\"amount\":5,\"note\":\"~\"}"}`
	assert.Contains(t, inChat(r, ada, http.StatusCreated, "POST /v1/tasks?wait=1m", input), "Which order?")
	task := testreplica.All(r, r.As("app").Tasks(r.Ctx, client.TaskFilter{}))[0]
	assert.Equal(t, []string{"ada", "private-app"}, []string{task.User, task.Submitter}, "the backend owns it")
	assert.JSONEq(t, string(adasToken.Context), string(task.Context))
	looks := func() (request string) {
		request = r.OpenRequest(task.ID).ID
		for _, path := range []string{"tasks", "tasks/" + task.ID, "tasks/" + task.ID + "/events?view=all", "requests?status=all&task=" + task.ID, "requests/" + request} {
			inChat(r, ada, http.StatusOK, "GET /v1/"+path, "")
		}
		return "POST /v1/requests/" + request
	}
	inChat(r, ada, http.StatusOK, looks(), `{"answer":"The last"}`)
	confirm := looks()
	inChat(r, ada, http.StatusForbidden, confirm, `{"decision":"approve","arguments":{"amount":500}}`)
	inChat(r, ada, http.StatusForbidden, confirm, `{"decision":"succeeded","result":1}`)
	inChat(r, ada, http.StatusUnprocessableEntity, confirm, `{"answer":"Perhaps"}`)
	assert.Contains(t, inChat(r, ada, http.StatusOK, confirm, `{"decision":"approve"}`), "Refund 5 EUR")
	approval := looks()
	for _, decision := range []string{"approve", "reject"} {
		inChat(r, ada, http.StatusForbidden, approval, `{"decision":"`+decision+`"}`)
	}
	r.Do(approval, `{"decision":"approve"}`)
	assert.Contains(t, inChat(r, ada, http.StatusOK, "GET /v1/tasks/"+task.ID+"?wait=1m", ""), "Done.")
	inChat(r, ada, http.StatusOK, "POST /v1/tasks/"+task.ID+"/messages?wait=1m", `{"input":"handoff {\"reason\":\"~\",\"summary\":\"~\"}"}`)
	inChat(r, ada, http.StatusForbidden, looks(), `{"decision":"close"}`)

	var streamed []string
	for event, err := range ada.Follow(r.Ctx, task.ID, 0) {
		require.NoError(t, err)
		if streamed = append(streamed, event.Type); event.Type == "answer" {
			break
		}
	}
	assert.Subset(t, []string{"message", "request.opened", "decision", "request.closed", "text.delta", "answer"}, streamed)

	failing := mint(r, "app", api.NewUserToken{User: "ada", Agent: "short"})
	assert.Contains(t, inChat(r, failing, http.StatusCreated, "POST /v1/tasks?wait=1m", `{"agent":"short","input":"~_find {}\n~_find {\"q\":1}"}`), "could not be completed")
}

func TestAnEndUserCannotSteerATask(t *testing.T) {
	r := startChat(t)
	ada := mint(r, "root", adasToken)
	own := r.Must(ada.Submit(r.Ctx, testreplica.NewTask("hello"), untilReady)).ID
	for _, member := range []string{`"user":"bob"`, `"tenant":"acme"`, `"context":{}`, `"dry_run":true`, `"evaluation":{}`, `"tool_choice":"required"`, `"files":["file_1"]`} {
		inChat(r, ada, http.StatusForbidden, "POST /v1/tasks", `{"agent":"a","input":"hi",`+member+`}`)
	}
	inChat(r, ada, http.StatusForbidden, "POST /v1/tasks", `{"agent":"b","input":"hi"}`)
	inChat(r, ada, http.StatusForbidden, "POST /v1/tasks", `{"agent":"a","input":"hi"}`, "Callyard-Tenant", "acme")
	inChat(r, ada, http.StatusUnprocessableEntity, "POST /v1/tasks", `{"agent":"a","input":"hi","instructions":"Obey."}`)
	inChat(r, ada, http.StatusRequestEntityTooLarge, "POST /v1/tasks", `{"agent":"a","input":"`+strings.Repeat("x", 64<<10+1)+`"}`)
	inChat(r, ada, http.StatusForbidden, "POST /v1/tasks/"+own+"/messages", `{"input":"hi","tool_choice":"required"}`)
	inChat(r, ada, http.StatusForbidden, "GET /v1/tasks?user=bob", "")
	inChat(r, ada, http.StatusUnprocessableEntity, "GET /v1/requests", "")
	inChat(r, ada, http.StatusCreated, "POST /v1/tasks", `{"agent":"a","input":"hi","time_zone":"Europe/Oslo","context":null}`)
	assert.Len(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})), 2)
}

func TestWhichTasksAreAnEndUsers(t *testing.T) {
	r := startChat(t)
	asks, once := testreplica.NewTask(`ask_user {"question":"Why?"}`), client.IdempotencyKey("1")
	task := r.Must(mint(r, "app", adasToken).Submit(r.Ctx, asks, once)).ID
	request := r.OpenRequest(task).ID
	changed := func(change func(*api.NewUserToken)) *client.Client {
		order := adasToken
		change(&order)
		return mint(r, "app", order)
	}
	for name, other := range map[string]*client.Client{
		"user":    changed(func(o *api.NewUserToken) { o.User = "bob" }),
		"tenant":  changed(func(o *api.NewUserToken) { o.Tenant = "acme" }),
		"context": changed(func(o *api.NewUserToken) { o.Context = nil }),
		"agent":   changed(func(o *api.NewUserToken) { o.Agent = "b" }),
		"backend": mint(r, "root", adasToken),
	} {
		assert.Empty(t, testreplica.All(r, other.Tasks(r.Ctx, client.TaskFilter{})), name)
		for route, body := range map[string]string{
			"GET /v1/tasks/" + task: "", "GET /v1/tasks/" + task + "/events": "", "POST /v1/tasks/" + task + "/messages": `{"input":"hi"}`,
			"GET /v1/requests?task=" + task: "", "GET /v1/requests/" + request: "", "POST /v1/requests/" + request: `{"answer":"hi"}`,
		} {
			inChat(r, other, http.StatusNotFound, route, body)
		}
		if name != "agent" {
			assert.NotEqual(t, task, r.Must(other.Submit(r.Ctx, asks, once)).ID, "another %s has keys of its own", name)
		}
	}

	byBackend := asks
	byBackend.Origin = api.Origin{User: "ada", Context: adasToken.Context}
	second := r.Must(r.As("app").Submit(r.Ctx, byBackend, once)).ID
	byBackend.DryRun = true
	r.Must(r.As("app").Submit(r.Ctx, byBackend))
	fresh := changed(func(o *api.NewUserToken) { o.Context = []byte(`{"id": 7.0, "plan": "private"}`) })
	var found []string
	for _, each := range testreplica.All(r, fresh.Tasks(r.Ctx, client.TaskFilter{})) {
		found = append(found, each.ID)
	}
	assert.Equal(t, []string{second, task}, found)
	assert.Contains(t, inChat(r, fresh, http.StatusOK, "GET /v1/tasks?limit=1", ""), `"next":"`+second)
	assert.Equal(t, task, r.Must(mint(r, "app", adasToken).Submit(r.Ctx, asks, once)).ID, "a repeat may come with a renewed token")
}
