package connection_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestTheBackendVouchesForItsUserAndTheSameCallGoesOn(t *testing.T) {
	f := start(t)
	task := f.call("ann", "mail_send")
	request := f.OpenRequest(task)
	assert.Equal(t, f.Server+"/connect/"+request.ID, request.Link)
	assert.Equal(t, request.Link, f.Await(task, api.Waiting).WaitingFor[0].Link)

	b := f.browser("")
	refused := b.Allow(b.Open(request.Link), "")
	assert.Equal(t, "connection=mail&error=access_denied&from=callyard", refused.URL.RawQuery)

	code := f.codeFor(request.Link, "ann@provider")
	assert.NotContains(t, code, oauthprovider.Marker)
	require.NoError(t, f.complete("app", "ann", code))
	assert.Equal(t, "ann@provider", f.output(task))
	assert.Equal(t, 1, f.count(task, "call.proposed"))
	closed, err := f.Request(f.Ctx, request.ID)
	require.NoError(t, err)
	assert.Equal(t, api.Connected, closed.Status)

	require.ErrorIs(t, f.complete("app", "ann", code), contracts.NotFound)
	assert.Contains(t, b.Open(request.Link).Text, "no longer valid")
}

func TestAForwardedLinkConnectsNothingAtTheBackend(t *testing.T) {
	f := start(t)
	link := f.OpenRequest(f.callAs("acme", "ann", "mail_send")).Link
	for _, other := range []struct {
		key, user string
		refusal   contracts.Code
	}{{"acme", "bob", contracts.Forbidden}, {"globex", "ann", contracts.NotFound}, {"root", "ann", contracts.NotFound}} {
		code := f.codeFor(link, "other@provider")
		require.ErrorIs(t, f.complete(other.key, other.user, code), other.refusal)
		require.ErrorIs(t, f.complete("acme", "ann", code), contracts.NotFound, "a mismatch uses the code up")
	}
	assert.Empty(t, f.connections())
	grants, _, _ := f.provider.Counts()
	assert.Zero(t, grants, "the other person's tokens were never fetched")

	_, err := f.CompleteConsent(f.Ctx, api.Consent{Code: f.codeFor(link, "ann@provider"), User: "ann", Tenant: "acme"})
	require.NoError(t, err)
}

func TestAForwardedLinkConnectsNothingAtTheConsole(t *testing.T) {
	f := start(t)
	task := f.call("ann", "cal_book")
	link := f.OpenRequest(task).Link
	assert.Equal(t, "/sign-in", f.browser("").Open(link).URL.Path)
	for _, key := range []string{"eve", "acme-ann"} {
		assert.Contains(t, f.browser(key).Open(link).Text, "for another user", key)
	}

	// The provider's own page can be forwarded too.
	ann := f.browser("ann")
	atProvider := ann.Open(link)
	assert.Equal(t, []string{"read write", "offline"}, []string{atProvider.URL.Query().Get("scope"), atProvider.URL.Query().Get("access_type")})
	assert.Contains(t, f.browser("eve").Allow(atProvider, "eve@provider").Text, "did not begin in this browser")

	// Or somebody else signs in meanwhile, in the same browser.
	shared := f.browser("ann")
	begun := shared.Open(link)
	_, err := shared.PostForm(f.Server+"/sign-in", map[string][]string{"key": {"eve"}})
	require.NoError(t, err)
	assert.Contains(t, shared.Allow(begun, "eve@provider").Text, "for another user")
	assert.Empty(t, f.connections())

	done := ann.Allow(atProvider, "ann@provider")
	assert.Contains(t, done.Text, "Your cal account is connected")
	assert.Equal(t, "ann@provider", f.output(task))
	assert.Equal(t, http.StatusForbidden, ann.Open(done.URL.String()).Status, "a state serves once")
}

func TestAConsentEndsWithItsTimeItsConnectionAndItsUser(t *testing.T) {
	f := start(t)
	link := func() string {
		made, err := f.As("app").ConnectionLink(f.Ctx, "ann", "mail")
		require.NoError(t, err)
		return made.Link
	}
	b, old := f.browser(""), link()
	atProvider, code := b.Open(old), f.codeFor(old, "ann@provider")
	f.Tamper("UPDATE consents SET expires_at = 1")
	assert.Equal(t, http.StatusNotFound, b.Open(old).Status)
	assert.Equal(t, http.StatusForbidden, b.Allow(atProvider, "ann@provider").Status)
	require.ErrorIs(t, f.complete("app", "ann", code), contracts.NotFound)

	state := b.Open(link()).URL.Query().Get("state")
	assert.Equal(t, http.StatusForbidden, b.Open(f.Server+"/connections/cal/callback?code=x&state="+state).Status, "another provider answers")

	// The user is erased while the code is being exchanged.
	code = f.codeFor(link(), "ann@provider")
	f.provider.Intercept(func(http.ResponseWriter, *http.Request) bool {
		_, err := f.EraseUser(f.Ctx, "ann")
		return !assert.NoError(t, err)
	})
	require.ErrorIs(t, f.complete("app", "ann", code), contracts.NotFound)
	assert.Empty(t, f.connections())

	f.provider.Intercept(nil)
	last := link()
	require.NoError(t, f.complete("app", "ann", f.codeFor(last, "ann@provider")))
	assert.Equal(t, "ann@provider", f.output(f.call("ann", "mail_send")))
	assert.Equal(t, http.StatusNotFound, b.Open(last).Status)
}

func TestANarrowedKeyOnlyCompletesTheConsentsOfItsOwnTasks(t *testing.T) {
	f := start(t)
	narrow := f.As("narrow")
	_, storing := narrow.StoreTokens(f.Ctx, "ann", "mail", api.Tokens{AccessToken: "a"})
	_, linking := narrow.ConnectionLink(f.Ctx, "ann", "mail")
	_, revoking := narrow.RevokeConnection(f.Ctx, "ann", "mail")
	listing, _ := f.Do("GET /v1/connections", "", "Authorization", "Bearer narrow")
	assert.Equal(t, http.StatusForbidden, listing.StatusCode)
	for _, err := range []error{storing, linking, revoking, f.complete("narrow", "ann", f.codeFor(f.OpenRequest(f.call("ann", "mail_send")).Link, "x"))} {
		require.ErrorIs(t, err, contracts.Forbidden)
	}
	own := f.callAs("narrow", "ann", "mail_send")
	require.NoError(t, f.complete("narrow", "ann", f.codeFor(f.OpenRequest(own).Link, "ann@provider")))
	assert.Equal(t, "ann@provider", f.output(own))
}

func TestAChatShowsTheLinkAndTheModelNeverReadsIt(t *testing.T) {
	var readLink atomic.Bool
	f := startWith(t, func(request scripted.Request) scripted.Reply {
		readLink.CompareAndSwap(false, strings.Contains(string(request.Body), "/connect/"))
		return scripted.AsTold(request)
	})
	chat := func(user string, said ...string) (text, task string) {
		var messages []map[string]string
		for i, content := range said {
			messages = append(messages, map[string]string{"role": []string{"user", "assistant"}[i%2], "content": content})
		}
		_, body := f.Do("POST /v1/chat/completions", string(jsonx.Must(map[string]any{"model": "a", "user": user, "messages": messages})))
		var reply struct {
			Choices  []struct{ Message struct{ Content string } }
			Callyard struct{ Task string }
		}
		require.NoError(t, json.Unmarshal([]byte(body), &reply))
		require.NotEmpty(t, reply.Choices, body)
		return reply.Choices[0].Message.Content, reply.Callyard.Task
	}
	shown, task := chat("ann", "mail_send {}")
	link := f.OpenRequest(task).Link
	assert.Equal(t, "Connect your mail account.\n\n"+link+"\n\nThen write again to go on, or reply no.", shown)
	_, events := f.Do("GET /v1/tasks/"+task+"/events?view=chat", "")
	assert.Contains(t, events, link)
	again, _ := chat("ann", "mail_send {}", shown, "ok")
	assert.Equal(t, shown, again)

	require.NoError(t, f.complete("root", "ann", f.codeFor(link, "ann@provider")))
	f.ended(task)
	answer, same := chat("ann", "mail_send {}", shown, "ok", shown, "done")
	assert.Equal(t, task, same)
	_, later := chat("ann", "mail_send {}", shown, "ok", shown, "done", answer, "thanks")
	assert.NotEqual(t, task, later, "this one has the earlier messages from the client")

	shown, _ = chat("bob", "mail_send {}")
	declined, _ := chat("bob", "mail_send {}", shown, "no")
	assert.Contains(t, declined, "did not connect their mail account")

	_, body := f.Do("POST /v1/responses", `{"model": "a", "user": "cat", "input": "mail_send {}"}`)
	assert.Contains(t, body, `"url":"`+f.Server+"/connect/req_")
	assert.False(t, readLink.Load())
}
