package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const operated = `
models: {default: {base_url: MODEL, model: scripted, price: {input: 2, output: 8}}}
agents: {a: {tools: ['*']}}
totals: {shipped: {tools: [unserved], sum: args.order, per: string(args.order)}}
policies: [{tools: [unserved], lock: "'order-' + string(args.order)", action: allow}]
triggers: {nightly: {every: 24h, agent: a, input: hello}}
` + withKey

func TestAnOperatorStopsAnIncidentInABrowser(t *testing.T) {
	chromium := findBrowser(t)
	w := newSerialWorld(t, testTimeout, "", scripted.AsTold)
	w.Key = "secret"
	w.configure(operated)
	w.boot()
	w.worker("unserved").Stop()
	holder, waiter := w.call("unserved", `{"order": 7}`), w.call("unserved", `{"order": 7}`)
	assert.Regexp(t, `order-7 +unserved +`+holder+` +1 +`+waiter, w.cli("--key", w.Key, "locks"))
	w.Stop()
	w.executeOnSQLite(pastActivity(3000)...)
	w.boot()

	b := w.browser(chromium)
	b.open("/controls/locks")
	b.signIn(w.Key)
	b.sees("table", "order-7")
	b.checkLayout("locks")
	b.open("/controls/totals?key=7")
	b.sees("table", "14")
	b.checkLayout("totals")

	b.open("/controls?tool=unserved")
	b.submit(".filters button")
	b.fill("[name=reason]", "The carrier ships twice")
	b.checkLayout("pause")
	b.submit(".confirming button")
	b.sees("#pauses", "All calls to unserved are paused: The carrier ships twice")
	b.checkLayout("pauses")
	resume := b.eval(element("table .button") + ".pathname")

	b.open("/controls/cancel?tool=unserved")
	b.checkLayout("cancel-many")
	b.submit("button.danger")
	b.sees("main", "Cancelled 2 of 2.")
	w.reaches(waiter, api.Cancelled)
	b.open(resume)
	b.checkLayout("resume")
	b.submit(".confirming button")
	b.sees("main", "Nothing is paused")

	b.open("/controls/triggers")
	b.checkLayout("triggers")
	b.open("/controls/triggers/nightly/fire")
	b.submit(".confirming button")
	b.sees("main", "hello")
	b.open("/controls/triggers/nightly")
	b.checkLayout("trigger")

	b.open("/controls/keys/new")
	b.fill("[name=name]", "kim")
	b.click("[value=auditor]")
	b.checkLayout("new-key")
	b.submit(".confirming button")
	secret := b.eval(element("#secret") + ".textContent")
	b.checkLayout("secret")
	b.eval("location.reload()")
	b.sees("table", "kim")
	assert.Equal(t, "1", b.eval(`document.querySelectorAll("tr[id^=key_]").length`), "a reload makes no second key")
	assert.NotContains(t, b.eval("document.documentElement.outerHTML + location.href + JSON.stringify(sessionStorage)")+w.Log(), secret)
	b.checkLayout("keys")

	w.eventually(func() bool { return w.overviewOf("month").CountedUntil.IsZero() })
	assert.Regexp(t, `\n- +2 +0 +0 +2 `, w.cli("--key", secret, "overview"))
	b.open("/overview")
	b.click("#approvals summary")
	b.checkLayout("overview")
	b.open("/overview?period=month&split=agent")
	b.checkLayout("overview-by-agent")
	b.open("/overview?period=week&agent=agent-3")
	b.checkLayout("overview-of-an-agent")

	w.cli("--key", w.Key, "pause", "--all", "--reason", "From elsewhere")
	b.eval(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.sees("#pauses", "From elsewhere")
}
