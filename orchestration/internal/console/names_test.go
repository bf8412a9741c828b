package console_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

var awkwardNames = []string{"a/b", "a#b", "..", ".", "~new", "~", "/", "//", "a/../b", "b/restore", "50%", "%2F", "a  b", " a", "a+b&c=d;e", "ü"}

// follow finds an address on a page, and resolves it as a browser does, for which %2E is a dot too.
func follow(t *testing.T, shown page, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(shown.source)
	require.NotNil(t, match, "%s on %s", pattern, shown.Request.URL)
	address, err := shown.Request.URL.Parse(strings.ReplaceAll(html.UnescapeString(match[1]), "%2E", "."))
	require.NoError(t, err)
	return address.RequestURI()
}

func TestAPlaybooksLinksWorkWhateverItsName(t *testing.T) {
	r := startShop(t)
	edith := signedIn(r, "edith")
	for i, name := range awkwardNames {
		source := func(description string) string {
			return fmt.Sprintf("{name: %q, description: %s, steps: [{id: only, ask: {question: Why}}]}", name, description)
		}
		first, second := fmt.Sprintf("First-%d.", i), fmt.Sprintf("Second-%d.", i)
		require.Contains(t, edith.post("/playbooks", "action", "save", "source", source(first)).html, "Version 1 is in force", name)
		edith.post("/playbooks", "action", "save", "source", source(second), "name", name, "based_on", "1")

		shown := edith.get(follow(t, edith.get("/playbooks"), `href="([^"]*)" data-item>[^<]*</a><small>`+second))
		assert.Contains(t, shown.html, second, name)
		earlier := edith.get(follow(t, shown, `href="([^"]*)">Version 1<`))
		assert.Contains(t, earlier.html, first, name)
		assert.Contains(t, edith.get(follow(t, earlier, `href="([^"]*)">Open version 2`)).html, second, name)
		assert.Contains(t, edith.post(follow(t, shown, `action="([^"]*/restore[^"]*)"`), "version", "1", "based_on", "2").html, first, name)
	}
}

func TestTheAPIAndItsClientTakeAnyName(t *testing.T) {
	r := startShop(t)
	root := signedIn(r, "root")
	for _, name := range append([]string{"a?b", `a\b`}, awkwardNames...) {
		if contracts.ValidToolName(name) {
			r.AddTool(name, contracts.Read)
			tool, err := r.Tool(r.Ctx, name)
			require.NoError(t, err, name)
			assert.Equal(t, name, tool.Name)
		}

		_, err := r.Apply(r.Ctx, api.Apply{Name: "agents.yaml", Content: fmt.Sprintf("agents: {%q: {}}", name)})
		require.NoError(t, err, name)
		assert.Equal(t, name, testreplica.All(r, r.Versions(r.Ctx, "agent", name))[0].Name)
		model, _ := r.Do("GET /v1/models/"+strings.ReplaceAll(url.PathEscape(name), ".", "%2E"), "")
		assert.Equal(t, http.StatusOK, model.StatusCode, name)
		for _, path := range []string{"/tasks/new", "/tasks"} {
			assert.Contains(t, root.get(path).html, `<option value="`+name+`">`, "a browser would tidy the spaces of its text")
		}

		task := r.Must(r.Submit(r.Ctx, api.NewTask{Agent: name, NewMessage: api.NewMessage{Input: "Hi"}, Origin: api.Origin{User: name}})).ID
		r.Output(task)
		assert.Equal(t, task, testreplica.All(r, r.Export(r.Ctx, name))[0].Task.ID, name)
		erased, err := r.EraseUser(r.Ctx, name)
		require.NoError(t, err, name)
		assert.Equal(t, 1, erased.Tasks, name)

		_, err = r.Remove(r.Ctx, "agent", name)
		require.NoError(t, err, name)
		_, err = r.Restore(r.Ctx, "agent", name, 1)
		require.NoError(t, err, name)
	}
	model, _ := r.Do("GET /v1/models/a/b", "")
	assert.Equal(t, http.StatusOK, model.StatusCode, "a client may leave the slash as it is")
}
