package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// startChatExample runs examples/chat as if it were installed, so the page gets the client through the package's exports.
func (w *world) startChatExample(address string) {
	folder, sdk := w.t.TempDir(), inCheckout(w.t, "sdk/typescript")
	succeeds(w.t, sdkCommand(w.t, folder, "/bin/sh", "-ec", `mkdir -p node_modules/callyard
		cp "$1"/*.ts "$1"/*.html "$1"/*.css "$1"/package.json .
		cp "$0/package.json" node_modules/callyard
		for each in esbuild tsx lossless-json eventsource-parser; do ln -s "$0/node_modules/$each" node_modules; done
		"$0/node_modules/.bin/esbuild" "$0"/src/json.ts "$0"/src/client/*.ts --outdir=node_modules/callyard/dist`, sdk, inCheckout(w.t, "examples/chat")))
	backend := sdkCommand(w.t, folder, onPath(w.t, "node"), "--import", "tsx", "server.ts")
	backend.Env = append(backend.Env, "CALLYARD_SERVER="+w.API, "CALLYARD_KEY=app", "CALLYARD_AGENT=a", "PORT="+portOf(address))
	w.logged(programs.Start(w.t, backend), "The chat is at")
}

func TestTheChatExampleInABrowser(t *testing.T) {
	needs(t, "CALLYARD_TEST_NODE_MODULES")
	path, provider, page := findBrowser(t), oauthprovider.Start(t), "http://"+programs.FreeAddress(t)
	const markup = `<img src=x onerror="window.ran = true">`
	restOfReply := make(chan struct{})
	w := newWorld(t, "", func(request scripted.Request) scripted.Reply {
		if request.Last().Content != "Hello" {
			return scripted.AsTold(request)
		}
		return scripted.Reply{Raw: func(out http.ResponseWriter) {
			out.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprint(out, scripted.Chunk(map[string]any{"content": "Grüß Gott, "}, ""))
			_ = http.NewResponseController(out).Flush()
			select {
			case <-restOfReply:
			case <-request.Context.Done():
			}
			_, _ = fmt.Fprint(out, scripted.Chunk(map[string]any{"content": markup}, "stop"), scripted.Done)
		}}
	})
	c := behindOneAddress(w, func(string) string {
		return fmt.Sprintf(`agents: {a: {tools: ['*', ask_user]}}
policies: [{tools: [refund], summary: "Refund {amount} EUR", confirm: true, action: require_approval}, {action: allow}]
connections: {mail: {tools: [mail], %s, return_url: %s/connected}}
connection_keys: [MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=]
auth:
  end_users: {origins: [%q]}
  keys: [{name: test, key: secret, roles: [admin]}, {name: shop, key: app, roles: [submitter], agents: [a]}]
`, provider.Keys(), w.backendURL, page)
	})
	w.worker("refund", "mail, connection: mail")
	w.startChatExample(page)

	b := w.browser(path)
	say := func(text string) {
		b.until("!" + element("#send") + ".disabled")
		b.fill("#input", text)
		b.click("#send")
	}
	b.do(chromedp.Navigate(page))
	say("Hello")
	b.sees("#log .agent", "Grüß Gott,")
	close(restOfReply)
	b.sees("#log .agent:not([aria-hidden])", "Grüß Gott, "+markup)
	assert.Equal(t, "undefined 0", b.eval("window.ran + ' ' + document.images.length"))

	c.execute("DELETE FROM user_tokens") // the page must get another, for its stream too
	say(`ask_user {"question":"Which order?","choices":["4711","4712"]}` + " & " + `refund {"amount":20}`)
	b.sees("#log", "Which order?")
	b.sees("#log", "Refund 20 EUR")
	b.checkLayout("chat")
	press := func(label string) {
		b.eval(`[...document.querySelectorAll("#log button")].find((button) => button.textContent === "` + label + `").id = "next-` + label + `"`)
		b.click("#next-" + label)
	}
	press("4712")
	press("Confirm")
	b.sees("#log", "A colleague is looking at this.")
	b.until(`!document.querySelector("#log button")`)
	task := all(w, w.Tasks(w.ctx, client.TaskFilter{}))[0]
	assert.Equal(t, "shop", task.Submitter)
	assert.True(t, strings.HasPrefix(task.User, "visitor-"))
	assert.Empty(t, w.hitsOf("refund"))
	w.decide(w.request(task.ID).ID, approve)
	b.sees("#log", "results: ")

	b.do(chromedp.Navigate(page))
	b.sees("#log", "results: ")
	say("mail {}")
	b.until(element("#log a"))
	assert.Equal(t, w.request(task.ID).Link, b.eval(element("#log a")+".href"))
	b.checkLayout("chat-connection")
	press("Decline")
	b.sees("#log", "declined")

	// Only a listed page, on a route for end users, with a token, is let in.
	token := strings.TrimSpace(w.cli("--key", "app", "user-token", "ada", "--agent", "a"))
	token = token[strings.LastIndex(token, "\n")+1:]
	fetches := func(from, route, credential string) string {
		b.do(chromedp.Navigate(from))
		status, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(
			`fetch(%q, {headers: {Authorization: "Bearer %s"}}).then(({status}) => String(status), () => "blocked")`, w.API+route, credential), chromedp.EvalAwaitPromise))
		require.NoError(t, err)
		return status
	}
	w.backend.HandleFunc("/page", func(out http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(out, "<!doctype html>") })
	assert.Equal(t, "200", fetches(page, "/v1/tasks", token))
	assert.Equal(t, "403", fetches(page, "/v1/tasks", "secret"))
	assert.Equal(t, "blocked", fetches(page, "/v1/audit", "secret"))
	assert.Equal(t, "blocked", fetches(w.backendURL+"/page", "/v1/tasks", token))
}
