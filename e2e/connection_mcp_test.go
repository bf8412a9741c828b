package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// notesService has one MCP tool and one HTTP route. Each says whose token it was given, and echoes that.
func notesService() http.Handler {
	whose := func(header http.Header) string {
		return header.Get(oauthmcp.UserHeader) + " with " + header.Get("Authorization")
	}
	server, routes := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil), http.NewServeMux()
	server.AddTool(&mcp.Tool{Name: "notes_mcp", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: whose(call.Extra.Header)}}}, nil
		})
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	routes.HandleFunc("/mcp/plain", func(out http.ResponseWriter, r *http.Request) { fmt.Fprint(out, whose(r.Header)) })
	return routes
}

func TestHTTPAndMCPToolsRunWithEachUsersOwnToken(t *testing.T) {
	double := oauthmcp.Start(t, notesService())
	w := start(t, allowAll+fmt.Sprintf(`
connection_keys: [%s]
connections: {notes: {mcp: '%s', tools: ['notes_*']}}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: ann, key: ann, roles: [submitter]}
    - {name: bob, key: bob, roles: [submitter]}
`, strings.Repeat("k", 32), double.URL), scripted.AsTold)
	w.Key = "root"
	worker := w.serving(2, w.spawn("worker", "--nats", w.NATS, "--config", programs.WriteFile(t, "tools.yaml", fmt.Sprintf(`
tools: [{name: notes_http, connection: notes, http: {url: '%[1]s/plain'}}]
mcp: [{url: '%[1]s', connection: notes, failure_codes: [], oauth: {client_id: %s, client_secret: %s, issuer: '%s'}}]
`, double.URL, oauthmcp.ClientID, oauthmcp.ClientSecret, double.Issuer))))
	call := func(user, tool string) string {
		return w.must(w.Call(w.ctx, api.NewCall{Tool: tool, Origin: api.Origin{User: user}})).ID
	}
	ranAs := func(user, task string) {
		t.Helper()
		assert.Equal(t, user+"@notes with Bearer [secret]", w.output(task))
	}
	consents := func(user, task string) {
		t.Helper()
		double.SignsIn(user + "@notes")
		require.Equal(t, http.StatusOK, w.signedIn(user).get(strings.TrimPrefix(w.request(task).Link, w.API)).StatusCode)
		w.eventually(func() bool { return w.must(w.Task(w.ctx, task)).Status != api.Waiting }) // it wakes a moment later
		ranAs(user, task)
	}

	consents("ann", call("ann", "notes_http"))
	consents("bob", call("bob", "notes_mcp"))
	ranAs("ann", call("ann", "notes_mcp"))
	ranAs("bob", call("bob", "notes_http"))
	assert.Equal(t, 1, double.Count("register"))

	t.Log("a write whose token has ended early goes on with a refreshed one")
	double.Expire()
	ranAs("ann", call("ann", "notes_http"))
	ranAs("bob", call("bob", "notes_mcp"))
	assert.Equal(t, 2, double.Count("refresh_token"))

	t.Log("a user who has withdrawn their consent is asked again")
	double.Revoke()
	consents("ann", call("ann", "notes_http"))

	assert.NotRegexp(t, `token-[A-Z2-7]{26}`, worker.Log()+w.Log())
	assert.Contains(t, w.cli("--key", "root", "tools"), "[connection notes]")
	assert.Contains(t, w.visitor().get("/connections/notes/client.json").html, w.API+"/connections/notes/callback")
}
