package e2e

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/oauthprovider"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestAForwardedLinkConnectsNothingInABrowser(t *testing.T) {
	path, provider := findBrowser(t), oauthprovider.Start(t)
	w := newWorld(t, "", scripted.AsTold)
	w.Key = "secret"
	w.configure(fmt.Sprintf(`policies: [{action: allow}]
connections:
  cal: {tools: [calendar], %[1]s}
  mail: {tools: [mail], %[1]s, return_url: %[2]s/connected}
auth:
  keys:
    - {name: app, key: secret, roles: [admin]}
    - {name: ann, key: ann, roles: [approver]}
    - {name: eve, key: eve, roles: [admin]}
`, provider.Keys(), w.backendURL))
	w.backend.HandleFunc("/login", func(out http.ResponseWriter, r *http.Request) {
		http.SetCookie(out, &http.Cookie{Name: "user", Value: r.URL.RawQuery})
	})
	w.backend.HandleFunc("/connected", func(out http.ResponseWriter, r *http.Request) {
		user, _ := r.Cookie("user")
		_, err := w.CompleteConsent(r.Context(), api.Consent{Code: r.FormValue("code"), User: user.Value})
		_, _ = fmt.Fprintf(out, "<!doctype html><p>error: %s", html.EscapeString(fmt.Sprint(err)))
	})
	w.boot()
	w.calendarWorker(provider)
	w.worker("mail, connection: mail")
	calendar, mail := w.callFor("ann", "calendar"), w.callFor("ann", "mail")
	atConsole, atBackend := w.request(calendar), w.request(mail)

	b := w.browser(path)
	consentAs := func(account string) {
		b.fill("[name=account]", account)
		b.submit("button")
	}
	followAs := func(user string) {
		b.do(chromedp.Navigate(w.backendURL+"/login?"+user), chromedp.Navigate(atBackend.Link))
		consentAs(user + "@provider")
	}
	followAs("eve")
	b.sees("p", "this link is for another user")
	b.do(chromedp.Navigate(atConsole.Link))
	b.signIn("eve")
	b.sees("main", "for another user")
	b.open("/requests/" + atConsole.ID)
	assert.Equal(t, atConsole.Link, b.eval(element("a.primary")+".href"))
	b.checkLayout("connection-request")
	assert.Empty(t, all(w, w.Connections(w.ctx, client.ConnectionFilter{})))

	b.submit(".account button")
	b.do(chromedp.Navigate(atConsole.Link))
	b.fill("[name=key]", "ann")
	b.submit("main button")
	consentAs("ann@provider")
	b.sees("main", "Your cal account is connected")
	b.checkLayout("connected")
	assert.Contains(t, w.outputOnceWoken(calendar), "ann@provider")

	followAs("ann")
	b.sees("p", "error: <nil>")
	w.outputOnceWoken(mail)
	assert.Equal(t, "ann@provider", provider.AccountOf(strings.TrimPrefix(w.hitsOf("mail")[0].header.Get("Authorization"), "Bearer ")))
}
