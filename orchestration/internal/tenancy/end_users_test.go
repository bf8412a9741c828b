package tenancy_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

// forEndUsers are tested in httpapi. This list is written out again, so that opening a route takes two changes.
var forEndUsers = []string{
	"POST /v1/tasks", "POST /v1/tasks/{id}/messages", "GET /v1/tasks", "GET /v1/tasks/{id}", "GET /v1/tasks/{id}/events",
	"GET /v1/requests", "GET /v1/requests/{id}", "POST /v1/requests/{id}",
}

// The token is that of the user whose ids the probes name. On any other route it is refused, or counts for as little as none.
func TestAnEndUsersTokenOpensNoOtherRoute(t *testing.T) {
	t.Parallel()
	const origin = "https://shop.example.com"
	in := install(t, "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"))
	var names []string
	for name, id := range in.fillForAcme() {
		names = append(names, name, id)
	}
	fill := strings.NewReplacer(append(names, "$OWN", in.own["acme"])...)
	minted, err := in.As("acme-admin").CreateUserToken(in.Ctx, api.NewUserToken{User: "ada", Agent: "a"})
	require.NoError(t, err)
	own, _ := in.Do(fill.Replace("GET /v1/tasks/$TASK"), "", "Authorization", "Bearer "+minted.Token)
	require.Equal(t, http.StatusOK, own.StatusCode)
	before := in.rowsOfOthersThan("no such tenant")

	routes := in.routes()
	require.Subset(t, routes, forEndUsers)
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		assert.NotEmpty(t, probes[route], "give %s its probes in probes_test.go", route)
		for _, p := range probes[route] {
			target, open := fill.Replace(p.target), slices.Contains(forEndUsers, route)
			preflight, _ := in.Do("OPTIONS "+target, "", "Origin", origin, "Access-Control-Request-Method", method)
			assert.Equal(t, open, preflight.Header.Get("Access-Control-Allow-Origin") == origin, "a page may call %s", route)
			if open {
				continue
			}
			try := func(credential string) (int, string) {
				response, answer := in.Do(method+" "+target, fill.Replace(p.body), "Authorization", "Bearer "+credential, "Accept", "application/json, text/event-stream")
				return response.StatusCode, byChance.ReplaceAllString(answer, "…")
			}
			status, answer := try(minted.Token)
			if status == http.StatusForbidden && strings.Contains(answer, "an end user's token only") {
				continue
			}
			anonymousStatus, anonymous := try("")
			assert.Equal(t, []any{anonymousStatus, anonymous}, []any{status, answer}, "%s %v", route, p)
			assert.False(t, strings.HasPrefix(path, "/v1/") && status < http.StatusBadRequest, "%s %v", route, p)
		}
	}
	signIn, _ := in.Do("POST /sign-in", "key="+minted.Token)
	assert.Equal(t, http.StatusForbidden, signIn.StatusCode, "the console does not take it as a key")
	// A trigger notes that somebody has called it with no signature.
	changed := slices.DeleteFunc(in.rowsOfOthersThan("no such tenant"), func(row string) bool { return strings.HasPrefix(row, "trigger_histories") })
	assert.Equal(t, slices.DeleteFunc(before, func(row string) bool { return strings.HasPrefix(row, "trigger_histories") }), changed)
}
