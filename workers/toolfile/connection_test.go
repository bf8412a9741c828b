package toolfile

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/workers/internal/engine"
)

const (
	annsToken    = "anns/token"
	calendarSpec = `
openapi: 3.0.3
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /events: {get: {operationId: events, parameters: [{name: X-Token, in: header}, {name: Callyard-Tenant, in: header}]}}
  /holidays: {get: {operationId: holidays}}
`
)

// runAsAnn loads a worker's file, in which URL stands for the service, and makes an attempt at one of its tools.
func runAsAnn(t *testing.T, service http.HandlerFunc, content, name, arguments string) contracts.Finish {
	t.Helper()
	server := httptest.NewServer(service)
	defer server.Close()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "spec.yaml"), []byte(calendarSpec), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "f"), []byte(strings.ReplaceAll(content, "URL", server.URL)), 0o600))
	tools, _, err := load(t.Context(), filepath.Join(folder, "f"))
	require.NoError(t, err)
	for _, tool := range tools {
		if definition, _ := tool.Definition(); definition.Name == name {
			call := engine.Call{ID: "call_1", User: "ann", Tenant: "Müller", Sandbox: "sandbox_1"}
			if definition.Connection != "" {
				call.AccessToken = contracts.NewSecret(annsToken)
			}
			return tool.Attempt(t.Context(), call, []byte(arguments), time.Minute)
		}
	}
	require.FailNow(t, "there is no tool "+name)
	return contracts.Finish{}
}

func TestWhichCredentialsARequestCarries(t *testing.T) {
	const (
		request = "tools: [{name: events, connection: google, http: {url: 'URL'"
		mixed   = "openapi: [{spec: spec.yaml, base_url: 'URL', auth: {bearer: shared}, api_key: key, overrides: {events: {connection: google}}}]"
	)
	for _, c := range []struct {
		file, tool string
		want       [3]string
	}{
		{request + "}}]", "events", [3]string{"Bearer " + annsToken, "", ""}},
		{request + ", token_header: x-token, headers: {Authorization: gateway}}}]", "events", [3]string{"gateway", annsToken, ""}},
		{"openapi: [{spec: spec.yaml, base_url: 'URL', connection: google, token_header: X-Token}]", "events", [3]string{"", annsToken, ""}},
		{mixed, "events", [3]string{"Bearer " + annsToken, "", ""}},
		{mixed, "holidays", [3]string{"Bearer shared", "", "key"}},
	} {
		var got http.Header
		finish := runAsAnn(t, func(w http.ResponseWriter, r *http.Request) {
			got = r.Header
			fmt.Fprint(w, r.Header)
		}, c.file, c.tool, `{}`)
		assert.Equal(t, c.want, [3]string{got.Get("Authorization"), got.Get("X-Token"), got.Get("X-Key")}, c.file)
		assert.Equal(t, "M%C3%BCller", got.Get("Callyard-Tenant"))
		assert.Equal(t, "sandbox_1", got.Get("Callyard-Sandbox"))
		assert.Contains(t, api.Text(finish.Result), "[secret]")
		assert.NotContains(t, api.Text(finish.Result), annsToken)
	}
}

func TestOnlyA401ToTheRequestItselfRefusesTheToken(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another origin was followed") }))
	defer elsewhere.Close()
	service := func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/done":
			http.Redirect(w, r, "/expired", http.StatusSeeOther)
		case "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusSeeOther)
		case "/forbidden":
			w.WriteHeader(http.StatusForbidden)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	const file = "tools: [{name: book, connection: google, failure_codes: [403], parameters: {properties: {p: {type: string}}}, http: {url: 'URL/{p}'}}]"
	for path, want := range map[string]contracts.Outcome{
		"expired": contracts.NoEffect, "forbidden": contracts.Failed, "done": contracts.Unknown, "moved": contracts.Unknown,
	} {
		finish := runAsAnn(t, service, file, "book", `{"p":"`+path+`"}`)
		assert.Equal(t, want, finish.Outcome, path)
		assert.Equal(t, path == "expired", finish.TokenRefused, path)
	}
}

func TestACommandGetsTheTokenAndMayRefuseIt(t *testing.T) {
	const script = `, failure_codes: [77], command: [sh, -c, 'echo "$CALLYARD_TENANT $CALLYARD_SANDBOX $CALLYARD_ACCESS_TOKEN" >&2; exit 77']}]`
	finish := runAsAnn(t, nil, "tools: [{name: book, connection: google"+script, "book", `{}`)
	assert.True(t, finish.TokenRefused)
	assert.Equal(t, contracts.NoEffect, finish.Outcome)
	assert.Contains(t, finish.Error.Message, "Müller sandbox_1 [secret]")

	assert.Equal(t, contracts.Failed, runAsAnn(t, nil, "tools: [{name: book"+script, "book", `{}`).Outcome)
}

func TestMistakesWithAConnectionInAnOpenAPIEntry(t *testing.T) {
	for keys, want := range map[string]string{
		"connection: google, auth: {bearer: hunter2}":              "cannot have auth",
		"connection: google, api_key: hunter2":                     "cannot have api_key",
		"connection: google, headers: {Authorization: hunter2}":    "headers cannot have Authorization",
		"token_header: X-Token":                                    "needs a connection",
		"token_header: Host, overrides: {addPet: {connection: g}}": "cannot carry the token",
	} {
		_, err := petEffects(t, petService+keys)
		assert.ErrorContains(t, err, want, keys)
	}
}

func TestAFetchedSpecCannotSayWhereTheTokenGoes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, calendarSpec, "servers: [url: 'https://elsewhere.invalid']")
	}))
	defer server.Close()
	name := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(name, []byte("openapi: [{connection: google, spec: '"+server.URL+"'}]"), 0o600))
	_, _, err := load(t.Context(), name)
	assert.ErrorContains(t, err, "write it as base_url")
}
