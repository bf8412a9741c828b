package mcptool

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/mcpoauth"
)

func withOAuth(t *testing.T, url string, oauth mcpoauth.Config) Config {
	c, err := Config{URL: url, OAuth: &oauth}.Resolve(t.TempDir())
	require.NoError(t, err)
	return c
}

func asClient(t *testing.T, url string) Config {
	return withOAuth(t, url, mcpoauth.Config{ClientID: oauthmcp.ClientID, ClientSecret: oauthmcp.ClientSecret})
}

func loggedIn(t *testing.T, url string) Config {
	c := withOAuth(t, url, mcpoauth.Config{TokenFile: "tokens.json"})
	require.NoError(t, c.OAuth.Login(t.Context(), 0, strings.NewReader(""), oauthmcp.Browser(t)))
	return c
}

// callAs makes one attempt, with a user's token unless that is "", and returns its last progress too.
func (r *harness) callAs(token, name, arguments string) (contracts.Finish, string) {
	ctx, progress := engine.WithProgress(r.t.Context())
	return r.attemptAs(ctx, token, name, arguments), progress.Take()
}

func (r *harness) attemptAs(ctx context.Context, token, name, arguments string) contracts.Finish {
	tool := r.tools[name]
	if token != "" {
		definition, _ := tool.Definition()
		definition.Connection = "notes"
		tool = engine.NewTool(definition.Tool, r.server.handler(name, Tool{Tool: definition.Tool}))
	}
	call := engine.Call{ID: "c1", Attempt: 1, Tenant: "acme", Sandbox: "sandbox_1", AccessToken: contracts.NewSecret(token)}
	return tool.Attempt(ctx, call, json.RawMessage(arguments), waitLimit)
}

// eachDialect runs a test against a server with the tool t, in each way that HTTP may be spoken.
func eachDialect(t *testing.T, tool mcp.ToolHandler, test func(*testing.T, http.Handler)) {
	_, newest := sdkServer(mcp.StreamableHTTPOptions{Stateless: true}, tool)
	_, older := sdkServer(mcp.StreamableHTTPOptions{}, tool)
	for name, handler := range map[string]http.Handler{"newest": newest, "older": older, "sse": sseServer(tool)} {
		t.Run(name, func(t *testing.T) { test(t, handler) })
	}
}

func TestARefusedTokenIsReplacedAndTheCallIsNotSentAgain(t *testing.T) {
	var runs atomic.Int64
	eachDialect(t, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		runs.Add(1)
		return &mcp.CallToolResult{}, nil
	}, func(t *testing.T, handler http.Handler) {
		runs.Store(0)
		double := oauthmcp.Start(t, handler)
		r := start(t, asClient(t, double.URL))
		double.Expire()
		finish := r.attempt(t.Context(), `{}`, waitLimit)
		assert.Equal(t, contracts.NoEffect, finish.Outcome)
		assert.False(t, finish.TokenRefused)
		assert.Zero(t, runs.Load())
		assert.Equal(t, contracts.Succeeded, r.call(`{}`).Outcome)
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestARefusedTokenLeavesTheCallsInHandAlone(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	eachDialect(t, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		arrived <- struct{}{}
		<-release
		return &mcp.CallToolResult{}, nil
	}, func(t *testing.T, handler http.Handler) {
		double := oauthmcp.Start(t, handler)
		r := start(t, asClient(t, double.URL))
		var inHand sync.WaitGroup
		defer inHand.Wait()
		inHand.Go(func() { assert.Equal(t, contracts.Succeeded, r.attempt(t.Context(), `{}`, waitLimit).Outcome) })
		<-arrived
		double.Expire()
		assert.Equal(t, contracts.NoEffect, r.attempt(t.Context(), `{}`, waitLimit).Outcome)
		release <- struct{}{}
	})
}

func TestTheWorkersTokensAreHidden(t *testing.T) {
	_, handler := sdkServer(mcp.StreamableHTTPOptions{}, echo)
	double := oauthmcp.Start(t, handler)
	r := start(t, loggedIn(t, double.URL))
	for range 2 {
		assert.Contains(t, string(r.call(`{}`).Result), `"Authorization":["Bearer [secret]"]`)
		double.Expire()
	}
}

func TestNoSessionServesTwoOwnersOfTokens(t *testing.T) {
	eachDialect(t, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: call.Params.Meta}, nil
	}, func(t *testing.T, handler http.Handler) {
		var owners, callers sync.Map
		double := oauthmcp.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			owner := r.Header.Get(oauthmcp.UserHeader)
			if session := r.Header.Get("Mcp-Session-Id") + r.URL.Query().Get("sessionid"); session != "" {
				first, _ := owners.LoadOrStore(session, owner)
				assert.Equal(t, first, owner)
			}
			if r.Header.Get("Idempotency-Key") != "" {
				callers.Store(owner, true)
			}
			handler.ServeHTTP(w, r)
		}))
		r := start(t, asClient(t, double.URL))
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				person := fmt.Sprint("person ", i)
				finish, _ := r.callAs(double.Token(person), "t", `{}`)
				assert.Contains(t, string(finish.Result), `"callyard.dev/tenant":"acme"`)
				assert.Contains(t, string(finish.Result), `"callyard.dev/sandbox":"sandbox_1"`)
				_, called := callers.Load(person)
				assert.True(t, called)
			})
		}
		all.Wait()
		finish, _ := r.callAs("not-a-token", "t", `{}`)
		assert.Equal(t, contracts.NoEffect, finish.Outcome)
		assert.True(t, finish.TokenRefused)
		_, called := callers.Load(oauthmcp.ClientID)
		assert.False(t, called, "the worker's token stands in for no user's")
	})
}

func TestAUsersCallNeedsNoTokenOfTheWorkers(t *testing.T) {
	eachDialect(t, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	}, func(t *testing.T, handler http.Handler) {
		double := oauthmcp.Start(t, handler)
		r := start(t, loggedIn(t, double.URL))
		double.Revoke()
		for finish := r.attempt(t.Context(), `{}`, waitLimit); !strings.Contains(finish.Error.Message, "worker login"); {
			require.Equal(t, contracts.NoEffect, finish.Outcome)
			finish = r.attempt(t.Context(), `{}`, waitLimit)
		}
		finish, _ := r.callAs(double.Token("erin"), "t", `{}`)
		assert.Equal(t, contracts.Succeeded, finish.Outcome, finish.Error)
	})
}

func TestAMissingScopeFailsTheCallAndIsNamed(t *testing.T) {
	eachDialect(t, echo, func(t *testing.T, handler http.Handler) {
		double := oauthmcp.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Idempotency-Key") == "" {
				handler.ServeHTTP(w, r)
				return
			}
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="notes notes:write"`)
			w.WriteHeader(http.StatusForbidden)
		}))
		r := start(t, asClient(t, double.URL))
		for _, token := range []string{"", double.Token("erin")} {
			finish, _ := r.callAs(token, "t", `{}`)
			assert.Equal(t, contracts.Failed, finish.Outcome)
			assert.Contains(t, finish.Error.Message, `needs the scopes "notes notes:write"`)
		}
	})
}

func TestAServerThatWantsOAuthSaysWhatToDo(t *testing.T) {
	url := oauthmcp.Start(t, http.NotFoundHandler()).URL
	for want, c := range map[string]Config{
		`add "oauth: {token_file: NAME.json}"`: {URL: url},
		"it wants a credential":                {URL: url, Transport: sseTransport},
		"the Authorization in headers":         {URL: url, Headers: map[string]string{"authorization": "Bearer old"}},
		"nobody has signed in":                 withOAuth(t, url, mcpoauth.Config{TokenFile: "tokens.json"}),
		"invalid_client":                       withOAuth(t, url, mcpoauth.Config{ClientID: oauthmcp.ClientID, ClientSecret: "wrong"}),
	} {
		s := c.newServer(nil)
		_, err := s.connect(t.Context())
		require.Error(t, err)
		assert.Contains(t, s.explain(err), want)
	}
}
