package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/proxy"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// calendarWorker serves the write calendar, which answers with the provider's account, and echoes the token.
func (w *world) calendarWorker(provider *oauthprovider.Provider) *process.Process {
	tools := fmt.Sprintf("tools: [{name: calendar, connection: cal, retry: {attempts: 1}, http: {url: '%s/api'}}]", provider.URL)
	return w.serving(1, w.spawn("worker", "--config", programs.WriteFile(w.t, "tools.yaml", tools), "--nats", w.NATS))
}

func (w *world) callFor(user, tool string) string {
	w.t.Helper()
	return w.must(w.Call(w.ctx, api.NewCall{Tool: tool, Origin: api.Origin{User: user}})).ID
}

// outputOnceWoken is for a task that may not have had its wake-up yet.
func (w *world) outputOnceWoken(task string) string {
	w.t.Helper()
	event[*api.CallResult](w, task)
	return w.output(task)
}

func TestAUsersTokenReachesItsWorkerAndNothingElse(t *testing.T) {
	provider := oauthprovider.Start(t)
	w := newWorld(t, allowAll+"connections: {cal: {tools: [calendar], "+provider.Keys()+"}}", scripted.AsTold)
	spans := w.traced("CALLYARD_LOG_LEVEL=debug", captureContent)
	w.boot()
	w.calendarWorker(provider).Stop()
	run := w.spawn("callyard", "--server", w.API, "run", `calendar {"day":"FINDABLE"}`, "--user", "ann")
	link := w.logged(run, `http://\S+/connect/req_\w+`)
	browser := oauthprovider.NewBrowser(t)
	assert.Contains(t, browser.Allow(browser.Open(link), "ann@provider").Text, "is connected")
	worker := w.calendarWorker(provider)
	require.Zero(t, run.Wait(), run.Log())
	assert.Contains(t, run.Log(), `{"account":"ann@provider","echo":"[secret]"}`)

	// After a kill, dev has the same key. The token is refused and refreshed, and then its refresh is refused, with the token in the answer.
	w.Kill()
	printed := w.Log() + run.Log()
	w.boot()
	provider.ExpireAccess()
	assert.Contains(t, w.output(w.submitFor("ann", "calendar {}")), "ann@provider")
	provider.EndGrants()
	task := w.submitFor("ann", "calendar {}")
	printed += w.cli("requests", w.request(task).ID)
	access, refresh := provider.Grant("ann@elsewhere")
	store := w.command("callyard", "--server", w.API, "connections", "store", "ann", "cal")
	store.Stdin = strings.NewReader(fmt.Sprintf(`{"access_token": %q, "refresh_token": %q, "token_type": "Bearer"}`, access, refresh))
	require.Zero(t, programs.Start(t, store).Wait())
	assert.Contains(t, w.outputOnceWoken(task), "ann@elsewhere")

	assert.Regexp(t, `ann +cal +active`, w.cli("connections"))
	assert.Regexp(t, `1 +\w+ +1 +seals`, w.cli("connections", "keys"))
	assert.Contains(t, w.cli("connections", "link", "bob", "cal"), w.API+"/connect/link_")
	exported := w.cli("export", "ann")
	assert.Contains(t, exported, `{"connections":[{"id":"conn_`)
	printed += w.cli("audit") + w.cli("connections", "--json")
	whileStored := filesUnder(t, w.data)
	assert.Contains(t, w.cli("connections", "revoke", "ann", "cal"), "void at the provider")
	assert.Empty(t, provider.AccountOf(access))
	worker.Stop()
	w.Stop()

	var prompts []byte
	for _, request := range w.asked() {
		prompts = append(prompts, request.Body...)
	}
	assert.NotContains(t, string(prompts), "/connect/")
	for _, place := range []struct{ name, content, has string }{
		{"the model's requests", string(prompts), "FINDABLE"},
		{"the events", exported, "FINDABLE"},
		{"the spans", spans.bytes(), "FINDABLE"},
		{"the logs and the output", printed + w.Log() + worker.Log(), "tool=calendar"},
		{"the database", whileStored["callyard.db"], "FINDABLE"},
		{"JetStream's folder", whileStored["nats"], "callyard.v1.call.calendar"},
		{"Temporal's file", whileStored["temporal"], task},
	} {
		assert.True(t, strings.Contains(place.content, place.has), "the search reads %s", place.name)
		assert.False(t, strings.Contains(place.content, oauthprovider.Marker), "a token is in %s", place.name)
	}
}

// filesUnder joins the bytes of a folder's files, by the first step of their paths less any -wal or -shm.
func filesUnder(t *testing.T, folder string) map[string]string {
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(filepath.Join(folder, path)) // a folder has none, and a running server may remove a file
		first, _, _ := strings.Cut(strings.ReplaceAll(path, "-", "/"), "/")
		found[first] += string(content)
		return nil
	}))
	return found
}

func TestTwoReplicasRefreshOnceAndLoseNoWakeUp(t *testing.T) {
	provider := oauthprovider.Start(t)
	file := fmt.Sprintf("connection_keys: [%s]\nconnections: {cal: {tools: [calendar], %s}}\n", strings.Repeat("k", 32), provider.Keys())
	c := newCluster(newWorld(t, allowAll+withKey+file, scripted.AsTold), 1)
	c.toPostgres = proxy.To(t, c.postgres.StartPgBouncer())
	clients := []*client.Client{c.Client, {Server: "http://" + programs.FreeAddress(t), Key: c.Key}}
	replicas := []*member{c.replica("orchestrator", clients[0].Server), c.replica("orchestrator", clients[1].Server)}
	c.calendarWorker(provider)
	c.calendarWorker(provider)

	// Each user's calls begin to wait on both replicas while a token is stored that must be refreshed first.
	const users, callsEach = 12, 6
	var all sync.WaitGroup
	tasks := make([]string, users*callsEach)
	for u := range users {
		user := fmt.Sprint("user", u)
		for n := range callsEach {
			all.Go(func() {
				task, err := clients[n%2].Call(c.ctx, api.NewCall{Tool: "calendar", Origin: api.Origin{User: user}})
				assert.NoError(t, err)
				tasks[u*callsEach+n] = task.ID
			})
			if n == callsEach/2 {
				all.Go(func() {
					_, refresh := provider.Grant(user)
					_, err := clients[u%2].StoreTokens(c.ctx, user, "cal", api.Tokens{RefreshToken: refresh})
					assert.NoError(t, err)
				})
			}
		}
		all.Wait()
	}
	for i, task := range tasks {
		assert.Contains(t, c.outputOnceWoken(task), string(jsonx.Must(fmt.Sprint("user", i/callsEach))))
		assert.Len(t, events[*api.AttemptStarted](c.world, task), 1)
	}
	grants, refreshes, _ := provider.Counts()
	assert.Equal(t, []int{users, users}, []int{grants, refreshes})

	// The rest of the SQL, on PostgreSQL.
	c.env = []string{"CALLYARD_KEY=" + c.Key}
	link, err := c.ConnectionLink(c.ctx, "test", "cal")
	require.NoError(t, err)
	browser := oauthprovider.NewBrowser(t)
	_, err = browser.PostForm(c.API+"/sign-in", map[string][]string{"key": {c.Key}})
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, browser.Allow(browser.Open(link.Link), "test").Status)
	provider.ExpireAccess()
	assert.Contains(t, c.output(c.callFor("test", "calendar")), `"test"`)
	assert.Contains(t, c.cli("connections", "keys"), fmt.Sprint(" ", users+1, " "))
	assert.Contains(t, c.cli("erase", "--user", "user0"), "connections removed: 1")
	for _, replica := range replicas {
		assert.NotContains(t, replica.Log(), "SQLSTATE")
	}
}
