package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// raw sends "METHOD /path", with headers as pairs.
func (w *world) raw(route, body string, headers ...string) (*http.Response, string) {
	w.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(w.ctx, method, w.API+path, strings.NewReader(body))
	require.NoError(w.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return response, string(answer)
}

func TestBadRequestsNameTheirCauseAndChangeNothing(t *testing.T) {
	w := start(t, oneAgent, obedient)
	const good = `{"agent":"a","input":"hi"}`
	for _, c := range []struct {
		route, body string
		status      int
		code        contracts.Code
		detail      string
		headers     []string
	}{
		{"POST /v1/tasks", `{"agent":"b","input":"hi"}`, 422, contracts.UnknownAgent, `no agent "b"; the agents are ["a"]`, nil},
		{"POST /v1/tasks", `{"agent":"a\u0000","input":"hi"}`, 422, contracts.UnknownAgent, "no agent", nil},
		{"POST /v1/tasks", `{"agent":"a",`, 400, contracts.Invalid, "malformed JSON", nil},
		{"POST /v1/tasks", "{\"agent\":\"a\",\"input\":\"\xff\"}", 400, contracts.Invalid, "not UTF-8", nil},
		{"POST /v1/tasks", `{"agent":"a","inptu":"hi"}`, 422, contracts.Invalid, "inptu", nil},
		{"POST /v1/tasks", `{"agent":"a","input":" "}`, 422, contracts.Invalid, "blank", nil},
		{"POST /v1/tasks", `{"agent":"a","input":"hi","context":[1]}`, 422, contracts.Invalid, "context", nil},
		{"POST /v1/tasks", `{"agent":"a","input":"` + strings.Repeat("x", 1<<20) + `"}`, 413, contracts.TooLarge, "1048576", nil},
		{"POST /v1/tasks?wait=soon", good, 422, contracts.Invalid, "query.wait", nil},
		{"POST /v1/tasks", good, 415, contracts.Invalid, "application/json", []string{"Content-Type", "text/plain"}},
		{"POST /v1/tasks", good, 403, contracts.Forbidden, "cross-origin", []string{"Origin", "https://example.com"}},
		{"GET /v1/tasks", "", 403, contracts.Forbidden, "loopback", []string{"Host", "example.com"}},
		{"GET /v1/tasks?status=done", "", 422, contracts.Invalid, "query.status", nil},
		{"GET /v1/tasks?staus=failed", "", 422, contracts.Invalid, "staus", nil},
		{"GET /v1/tasks/no%20such/events", "", 404, contracts.NotFound, "no task", nil},
		{"POST /v1/requests/none", `{"decision":"approve"}`, 404, contracts.NotFound, "no request", nil},
		{"GET /v2", "", 404, contracts.NotFound, "no such route", nil},
		{"PUT /v1/tasks", good, 405, contracts.Invalid, "PUT", nil},
	} {
		response, body := w.raw(c.route, c.body, c.headers...)
		var problem api.Problem
		require.NoError(t, json.Unmarshal([]byte(body), &problem), body)
		assert.Equal(t, c.status, response.StatusCode, body)
		assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"))
		assert.Equal(t, c.code, problem.Code, body)
		assert.Contains(t, problem.Detail, c.detail)
	}
	assert.Empty(t, all(w, w.Tasks(w.ctx, client.TaskFilter{})))
}

func TestAnIdempotencyKeyJoinsTheFirstRequest(t *testing.T) {
	w := start(t, oneAgent, obedient)
	hello := api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: "hello"}}
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			_, err := w.Submit(w.ctx, hello, client.IdempotencyKey("k"))
			assert.NoError(t, err)
		})
	}
	senders.Wait()
	tasks := all(w, w.Tasks(w.ctx, client.TaskFilter{}))
	require.Len(t, tasks, 1)
	for range 2 {
		w.must(w.Send(w.ctx, tasks[0].ID, hello.NewMessage, client.IdempotencyKey("m")))
	}
	assert.Len(t, events[*api.Message](w, tasks[0].ID), 2)

	hello.Input = "another"
	_, err := w.Submit(w.ctx, hello, client.IdempotencyKey("k"))
	assert.ErrorIs(t, err, contracts.IdempotencyMismatch)
}

func TestListsArePagedAndStreamsResume(t *testing.T) {
	w := start(t, oneAgent, obedient)
	var ids []string
	for _, user := range []string{"ü", "other", "ü", "ü"} {
		task := api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: "hi"}, Origin: api.Origin{User: user}}
		ids = append(ids, w.must(w.Submit(w.ctx, task, client.Wait(patience))).ID)
	}
	var first, second api.List[api.Task]
	_, body := w.raw("GET /v1/tasks?user=ü&status=completed&agent=a&limit=2", "")
	require.NoError(t, json.Unmarshal([]byte(body), &first))
	_, body = w.raw("GET /v1/tasks?user=ü&limit=2&cursor="+first.Next, "")
	require.NoError(t, json.Unmarshal([]byte(body), &second))
	assert.Equal(t, []string{ids[3], ids[2], ids[0], ""}, []string{first.Items[0].ID, first.Items[1].ID, second.Items[0].ID, second.Next})

	next, sent := int64(3), false
	for event, err := range w.Follow(w.ctx, ids[0], 2) {
		require.NoError(t, err)
		if event.Type == "text.delta" {
			continue
		}
		require.Equal(t, next, event.Seq)
		if next++; event.Type == "task.completed" {
			if sent {
				break
			}
			sent = true
			w.send(ids[0], "again")
		}
	}
}

func TestEveryRouteChecksItsCaller(t *testing.T) {
	w := start(t, oneAgent+`auth: {keys: [{name: app, key: k1, roles: [submitter]}, {name: rival, key: k2, roles: [submitter]}, {name: dana, key: k3, roles: [approver]}, {name: eye, key: k4, roles: [auditor]}]}`, obedient)
	var description struct{ Paths map[string]map[string]any }
	_, body := w.raw("GET /openapi.json", "")
	require.NoError(t, json.Unmarshal([]byte(body), &description))
	require.Contains(t, description.Paths, "/v1/tasks/{id}/events")

	w.worker("refund")
	w.Key = "k1"
	task := w.submit("refund {}")
	request := w.request(task)
	for path, methods := range description.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + strings.NewReplacer("{id}", task, "{seq}", "2", "{call}", request.Call, "{kind}", "agent", "{name}", "a").Replace(path)
			response, _ := w.raw(route, "", "Authorization", "Bearer wrong")
			assert.Equal(t, 401, response.StatusCode, route)
			forbidden := func(key string) bool {
				response, _ := w.raw(route, `{"input":"hi"}`, "Authorization", "Bearer "+key)
				return response.StatusCode == 403 || response.StatusCode == 404
			}
			assert.True(t, method == "get" || forbidden("k4"), "an auditor changes nothing: %s", route)
			about := strings.Split(path, "/")[2]
			assert.True(t, slices.Contains([]string{"requests", "tools", "agents"}, about) || forbidden("k3"), "an approver: %s", route)
			assert.True(t, !strings.Contains(path, "{") && about != "audit" && about != "definitions" || about == "requests" || forbidden("k2"), "another submitter: %s", route)
		}
	}
	_, err := w.Decide(w.ctx, request.ID, approve)
	assert.ErrorIs(t, err, contracts.Forbidden)
	w.Key = "k2"
	assert.Empty(t, all(w, w.Tasks(w.ctx, client.TaskFilter{})))
	assert.Empty(t, all(w, w.Requests(w.ctx, client.RequestFilter{})))
	w.Key = "k3"
	decided, err := w.Decide(w.ctx, request.ID, approve)
	require.NoError(t, err)
	assert.Equal(t, "dana", decided.Votes[0].By)
}

func TestEveryEventTypeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/api.md")
	require.NoError(t, err)
	for _, data := range api.EventTypes() {
		assert.True(t, strings.Contains(string(page), "| `"+data.EventType()+"` |"), data.EventType())
	}
}
