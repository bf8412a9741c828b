package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/internal/testbed/slackstandin"
)

func TestTheConsolesListsAreReadable(t *testing.T) {
	path := findBrowser(t)
	w, slack := newWorld(t, "", scripted.AsTold), slackstandin.Start(t)
	w.configure("models: {default: {base_url: MODEL, model: scripted}}\n" + oneAgent + slack.Settings() + `
  channels: {refunds: {id: CREFUNDS}}
policies: [{approval: {slack_channel: refunds}}]
`)
	w.boot()
	w.worker("refund")
	task := w.submit(`refund {"amount":20}`)
	w.request(task)

	b := w.browser(path)
	b.open("/")
	b.sees(".card .banner", "Slack answered channel_not_found")
	b.checkLayout("slack-problem")

	w.cli("user-token", "ada", "--agent", "a")
	b.open("/controls/tokens")
	b.checkLayout("user-tokens")
	b.submit("#list a")
	b.checkLayout("revoke-token")
	b.submit("main .danger")
	b.sees("#list", "Revoked")
	assert.Regexp(t, `token_\w+ +ada +a .*revoked by dev`, w.cli("user-tokens", "--user", "ada"))

	t.Log("a cover lies over the buttons, and not over what is to be read before a press")
	b.open("/controls/cancel?agent=a")
	b.eval(element(".cover") + `.style.visibility = "visible"`)
	covered := func(selector string) string {
		return b.eval(`(({x, y}) => document.elementFromPoint(x + 8, y + 8).matches(".cover"))(` + element(selector) + ".getBoundingClientRect())")
	}
	assert.Equal(t, []string{"true", "false"}, []string{covered("main .danger"), covered("main form h2")})

	t.Log("the policy's text has most of the page, and a row's title all of a phone")
	b.open("/definitions/policy/policies")
	assert.Equal(t, "true", b.eval(element(".halves > *")+".offsetWidth > 0.6 * innerWidth"))
	b.do(chromedp.EmulateViewport(375, 740))
	for _, list := range []string{"/tasks", "/audit", "/tools", "/overview"} {
		b.open(list)
		assert.Equal(t, "true", b.eval(element("td.lead")+".offsetWidth > 0.75 * innerWidth"), list)
	}
}
