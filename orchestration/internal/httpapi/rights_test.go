package httpapi_test

import (
	"encoding/json"
	"net/http"
	"slices"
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

const withKeys = oneAgent + `
auth:
  operators: [oncall]
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: submitter, key: submitter, roles: [submitter]}
    - {name: rival, key: rival, roles: [submitter]}
    - {name: approver, key: approver, roles: [approver]}
    - {name: auditor, key: auditor, roles: [auditor]}
    - {name: editor, key: editor, roles: [editor]}
    - {name: evaluator, key: evaluator, roles: [evaluator]}
    - {name: oncall, key: oncall, roles: [oncall]}
`

const everyRole = "submitter approver auditor editor evaluator oncall"

// allowed names the roles besides admin that may take each operation.
var allowed = map[string]string{
	"create-task":     "submitter evaluator",
	"create-call":     "submitter",
	"send-message":    "submitter evaluator",
	"cancel-task":     "submitter evaluator oncall",
	"cancel-tasks":    "submitter evaluator oncall",
	"cancel-reminder": "submitter evaluator oncall",
	"undo-task":       "submitter",

	"create-user-token": "submitter",
	"list-user-tokens":  "submitter auditor",
	"revoke-user-token": "submitter",

	"upload-file": "submitter evaluator",
	"get-file":    "submitter approver auditor evaluator oncall",

	"get-task":       "submitter auditor evaluator oncall",
	"list-tasks":     "submitter auditor evaluator oncall",
	"list-events":    "submitter auditor evaluator oncall",
	"list-reminders": "submitter auditor evaluator oncall",
	"get-prompt":     "submitter auditor evaluator oncall",
	"get-result":     "submitter auditor evaluator oncall",

	"list-requests":   "submitter approver auditor",
	"get-request":     "submitter approver auditor evaluator",
	"decide-request":  "submitter approver evaluator",
	"decide-requests": "submitter approver",

	"list-checkpoints":  "auditor",
	"list-signed-tasks": "auditor",
	"list-signed-keys":  "auditor",
	"list-keys":         "auditor",
	"create-key":        "",
	"expire-key":        "",
	"revoke-key":        "",

	"list-triggers": "auditor editor",
	"fire-trigger":  "",

	"list-tools":  everyRole,
	"get-tool":    everyRole,
	"retire-tool": "",
	"list-agents": everyRole,

	"get-overview": "auditor oncall",
	"list-locks":   "auditor oncall",

	"list-tool-versions": everyRole,
	"list-tool-workers":  everyRole,
	"list-tool-failures": "submitter auditor oncall",

	"store-eval-run":    "evaluator",
	"list-eval-runs":    "auditor evaluator",
	"get-eval-run":      "auditor evaluator",
	"compare-eval-runs": "auditor evaluator",
	"delete-eval-run":   "evaluator",

	"create-pause": "oncall",
	"list-pauses":  everyRole,
	"resume":       "oncall",

	"list-connections":       "submitter auditor",
	"store-tokens":           "submitter",
	"revoke-connection":      "submitter",
	"create-connection-link": "submitter",
	"complete-consent":       "submitter",
	"list-connection-keys":   "",

	"list-audit":          "auditor",
	"verify-audit":        "auditor",
	"list-totals":         "auditor",
	"list-usage":          "auditor",
	"list-recorded-calls": "auditor",
	"export-user":         "auditor",
	"erase-user":          "",
	"erase-task":          "",

	"list-definitions":  "auditor editor",
	"list-versions":     "auditor editor",
	"list-warnings":     "auditor editor",
	"apply":             "editor",
	"try-playbook":      "editor",
	"restore-version":   "editor",
	"remove-definition": "editor",
}

// withoutKey names the operations whose callers prove themselves by a secret in the path, or a signature.
var withoutKey = []string{"call-back", "deliver-webhook"}

// routesOf returns "METHOD /path" by operation, for all that the API describes and that take a key.
func routesOf(r *testreplica.Replica) map[string]string {
	var description struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	_, body := r.Do("GET /openapi.json", "")
	require.NoError(r.T, json.Unmarshal([]byte(body), &description))
	routes := map[string]string{}
	for path, methods := range description.Paths {
		for method, operation := range methods {
			if !slices.Contains(withoutKey, operation.OperationID) {
				routes[operation.OperationID] = strings.ToUpper(method) + " " + path
			}
		}
	}
	require.Len(r.T, routes, len(allowed))
	return routes
}

func statusFor(r *testreplica.Replica, key, route string) int {
	response, _ := r.Do(route, "", "Authorization", "Bearer "+key)
	return response.StatusCode
}

func TestEveryRouteNeedsAKeyAndOneOfItsRoles(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	for operation, route := range routesOf(r) {
		require.Contains(t, allowed, operation)
		route = strings.NewReplacer("{kind}", "playbook", "{seq}", "2", "{", "", "}", "").Replace(route)
		for _, key := range []string{"", "wrong"} {
			assert.Equal(t, http.StatusUnauthorized, statusFor(r, key, route), route)
		}
		var passed []string
		for _, key := range strings.Fields("root " + everyRole) {
			if statusFor(r, key, route) != http.StatusForbidden {
				passed = append(passed, key)
			}
		}
		assert.Equal(t, strings.Fields("root "+allowed[operation]), passed, route)
	}
	for _, open := range []string{"GET /healthz", "GET /readyz", "GET /openapi.json"} {
		assert.Equal(t, http.StatusOK, statusFor(r, "", open), open)
	}
}

func TestATaskDoesNotExistForAnotherSubmitterOrAnEvaluator(t *testing.T) {
	r := testreplica.Start(t, withKeys+"policies: [{action: allow}]", scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.Key = "submitter"
	task := r.Await(r.Ask("refund {}"), api.Completed)
	fill := strings.NewReplacer("{id}", task.ID, "{seq}", "2", "{call}", task.Calls[0].Call)
	for operation, route := range routesOf(r) {
		if !strings.Contains(route, "/tasks/{id}") || allowed[operation] == "" {
			continue
		}
		route = fill.Replace(route)
		keys, sent := []string{"rival", "evaluator"}, `{"input":"hi"}`
		if operation == "undo-task" {
			keys, sent = []string{"rival"}, ""
		}
		for _, key := range keys {
			response, body := r.Do(route, sent, "Authorization", "Bearer "+key)
			assert.Equal(t, http.StatusNotFound, response.StatusCode, "%s: %s", key, route)
			assert.Contains(t, body, "there is no task", "%s: %s", key, route)
		}
		if strings.HasPrefix(route, "GET") {
			assert.Equal(t, http.StatusOK, statusFor(r, "submitter", route), route)
		}
	}
	assert.Empty(t, testreplica.All(r, r.As("rival").Tasks(r.Ctx, client.TaskFilter{})))
	assert.Empty(t, testreplica.All(r, r.As("evaluator").Tasks(r.Ctx, client.TaskFilter{})))
}

func TestOnlyAnApproverApproves(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.Key = "submitter"
	request, approve := r.OpenRequest(r.Ask("refund {}")), api.Decision{Decision: api.Approve}
	for key, want := range map[string]contracts.Code{"submitter": contracts.Forbidden, "rival": contracts.NotFound, "evaluator": contracts.NotFound} {
		_, err := r.As(key).Decide(r.Ctx, request.ID, approve)
		assert.ErrorIs(t, err, want, key)
	}
	assert.Equal(t, http.StatusNotFound, statusFor(r, "rival", "GET /v1/requests/"+request.ID))
	assert.Empty(t, testreplica.All(r, r.As("rival").Requests(r.Ctx, client.RequestFilter{})))

	decided, err := r.As("approver").Decide(r.Ctx, request.ID, approve)
	require.NoError(t, err)
	assert.Equal(t, "approver", decided.Votes[0].By)
	assert.Equal(t, "results: {}", r.Output(request.Task))
}
