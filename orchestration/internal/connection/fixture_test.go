package connection_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const (
	firstKey = "the first key, which is long enough"
	// In it, mail has a backend that vouches for its users, cal has the console's sign-in, and crm takes only stored tokens.
	file = `
agents: {a: {tools: ['*']}}
policies: [{tools: [cal_book], undo: {call: mail_send}}, {action: allow}]
connection_keys: ['` + firstKey + `']
connections:
  cal: {PROVIDER, tools: [cal_*], scopes: [read, write], params: {access_type: offline}}
  mail: {PROVIDER, tools: [mail_*], return_url: 'BACKEND/connected?from=callyard'}
  crm: {tools: [crm_*]}
limits: {tenants: {initech: {running_calls: 1}}}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: app, key: app, roles: [submitter]}
    - {name: narrow, key: narrow, roles: [submitter], tools: [mail_send]}
    - {name: acme, key: acme, roles: [admin], tenant: acme}
    - {name: globex, key: globex, roles: [admin], tenant: globex}
    - {name: ann, key: ann, roles: [evaluator]}
    - {name: ann, key: acme-ann, roles: [evaluator], tenant: acme}
    - {name: eve, key: eve, roles: [admin]}
`
)

// fixture is a replica whose tools answer with the account at the provider that their token is for.
type fixture struct {
	*testreplica.Replica
	provider *oauthprovider.Provider
}

func start(t *testing.T) *fixture { return startWith(t, scripted.AsTold) }

func startWith(t *testing.T, script scripted.Script) *fixture {
	f := &fixture{provider: oauthprovider.Start(t)}
	// The tests read the code from the browser's address, so the backend's page need not exist.
	f.Replica = testreplica.Start(t, strings.NewReplacer("PROVIDER", f.provider.Keys(), "BACKEND", f.provider.URL).Replace(file), script)
	f.serve()
	return f
}

func (f *fixture) serve() {
	for _, name := range []string{"cal_book", "mail_send", "crm_add"} {
		connection, _, _ := strings.Cut(name, "_")
		f.Serve(contracts.Tool{Name: name, Connection: connection, Attempts: 1}, func(started contracts.Started) contracts.Finish {
			if account := f.provider.AccountOf(started.AccessToken); account != "" {
				return contracts.Finish{Outcome: contracts.Succeeded, Result: jsonx.Must(account)}
			}
			return contracts.Finish{Outcome: contracts.NoEffect, TokenRefused: true}
		})
	}
}

func (f *fixture) callAs(key, user, tool string) string {
	f.T.Helper()
	return f.Must(f.As(key).Call(f.Ctx, api.NewCall{Tool: tool, Arguments: json.RawMessage("{}"), Origin: api.Origin{User: user}})).ID
}

func (f *fixture) call(user, tool string) string {
	f.T.Helper()
	return f.callAs("app", user, tool)
}

// store gives a user an account of the same name, whose access token has that many seconds left.
func (f *fixture) store(user, connection string, expiresIn int64) {
	f.T.Helper()
	tokens := api.Tokens{ExpiresIn: expiresIn}
	if tokens.AccessToken, tokens.RefreshToken = f.provider.Grant(user); connection == "crm" {
		tokens.RefreshToken = ""
	}
	_, err := f.As("app").StoreTokens(f.Ctx, user, connection, tokens)
	require.NoError(f.T, err)
}

func (f *fixture) connections() []api.Connection {
	return testreplica.All(f.Replica, f.Connections(f.Ctx, client.ConnectionFilter{}))
}

// ended waits for the end of a task that may still be waiting for its wake-up.
func (f *fixture) ended(id string) api.Task {
	f.T.Helper()
	for event, err := range f.Follow(f.Ctx, id, 0) {
		require.NoError(f.T, err)
		if event.Type == "task.completed" || event.Type == "task.failed" {
			break
		}
	}
	return f.Must(f.Task(f.Ctx, id))
}

func (f *fixture) output(id string) string {
	f.T.Helper()
	task := f.ended(id)
	require.Nil(f.T, task.Error)
	return api.Text(task.Output)
}

func (f *fixture) count(task, eventType string) (n int) {
	for _, event := range testreplica.All(f.Replica, f.Events(f.Ctx, task)) {
		if event.Type == eventType {
			n++
		}
	}
	return n
}

// browser is signed in to the console with the key, unless that is empty.
func (f *fixture) browser(key string) oauthprovider.Browser {
	b := oauthprovider.NewBrowser(f.T)
	if key != "" {
		response, err := b.PostForm(f.Server+"/sign-in", url.Values{"key": {key}})
		require.NoError(f.T, err)
		require.NoError(f.T, response.Body.Close())
	}
	return b
}

// codeFor follows a link with a new browser, consents with an account, and returns the code that the backend gets.
func (f *fixture) codeFor(link, account string) string {
	f.T.Helper()
	b := f.browser("")
	page := b.Allow(b.Open(link), account)
	require.Equal(f.T, "/connected", page.URL.Path, page.Text)
	return page.URL.Query().Get("code")
}

func (f *fixture) complete(key, user, code string) error {
	_, err := f.As(key).CompleteConsent(f.Ctx, api.Consent{Code: code, User: user})
	return err
}
