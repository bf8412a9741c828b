package e2e

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const shippingShop = `
agents: {a: {tools: ['*']}}
policies: [{tools: [ship], action: allow}]
playbooks: [{name: asking, description: Asks., steps: [{id: only, ask: {question: Why?}}]}]
`

const shipTool = `ship, description: Send an order's parcel., parameters: {type: object, required: [order_id], properties: {
	order_id: {type: integer, minimum: 1, description: The number on the invoice.}, speed: {type: string, enum: [standard, express]},
	to: {type: object, description: Leave it out for the order's own address., properties: {street: {type: string}, zip: {type: string, maxLength: 5}}},
	lines: {type: array, items: {type: object, required: [sku], properties: {sku: {type: string}, count: {type: integer, default: 1}}}}}}`

// In it, a message is the scripted model's orders.
const shippingSuite = `
agent: a
results: [{tool: ship, result: sent}]
cases:
  - {name: ships the order, messages: ['ship {"order_id":FIRST}'], expect: {calls: [{tool: ship, arguments: {order_id: 1}}]}}
  - {name: ships the other, messages: ['ship {"order_id":FIRST}'], expect: {calls: [{tool: ship, arguments: {order_id: 2}}]}}
  - {name: greets FIRST, messages: [Hello], expect: {calls: []}}
`

func TestToolsAuditAndEvaluationsInABrowser(t *testing.T) {
	path := findBrowser(t)
	w := start(t, shippingShop, scripted.AsTold)
	w.backend.HandleFunc("/ship", func(out http.ResponseWriter, _ *http.Request) {
		out.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(out, "The order has no address.")
	})
	w.worker("ship, description: Send a parcel.")
	w.worker(strings.ReplaceAll(shipTool, "\n\t", " "))
	callyard := func(want int, args ...string) string {
		t.Helper()
		code, output := w.finish("callyard", append([]string{"--server", w.API}, args...)...)
		assert.Equal(t, want, code, output)
		t.Log(output)
		return output
	}

	b := w.browser(path)
	b.open("/tools")
	b.submit("#tool-ship a")
	b.fill(`[name="arg/order_id"]`, "0")
	b.click(`#try [value="for real"]`)
	b.sees("#try output", "Nothing was done")
	b.fill(`[name="arg/order_id"]`, "4711")
	b.submit(`#try [value="for real"]`)
	task := strings.TrimPrefix(b.eval("location.pathname"), "/tasks/")
	w.reaches(task, api.Failed)
	assert.Len(t, w.hitsOf("ship"), 1)
	b.open("/tools/ship")
	b.sees("#failures", "no address")
	b.checkLayout("tool")
	assert.Regexp(t, `asking +\w+ +- +- +- +\[playbook\]`, callyard(0, "tools"))
	assert.Contains(t, callyard(0, "tools", "show", "ship"), "    sku (string; required)")
	assert.Contains(t, callyard(0, "tools", "versions", "ship"), "-description: Send a parcel.")
	assert.Len(t, strings.Split(strings.TrimSpace(callyard(0, "tools", "workers", "ship")), "\n"), 3)
	assert.Contains(t, callyard(0, "tools", "failures", "ship"), task)

	store := func(first string, flags ...string) string {
		output := callyard(1, append([]string{"eval", w.suite(strings.ReplaceAll(shippingSuite, "FIRST", first)), "--store", "--label", "prompt " + first}, flags...)...)
		return regexp.MustCompile(`stored as (\w+)`).FindStringSubmatch(output)[1]
	}
	before := store("1")
	now := store("2", "--baseline", before)
	assert.Regexp(t, `(?s)prompt 2 +2/3.*prompt 1 +2/3`, callyard(0, "evals"))
	assert.Contains(t, callyard(0, "evals", "show", now), `actual    ship {"order_id":2}`)
	assert.Regexp(t, `(?s)Newly failing: 1\n  ships the order.*Newly passing: 1.*Added: 1.*Removed: 1`, callyard(1, "evals", "compare", before, now))
	b.open("/evaluations")
	b.click("#" + before + " input")
	b.click("#" + now + " input")
	b.checkLayout("evaluations")
	b.submit("#runs button")
	b.sees("#verdict", "1 regression")
	b.checkLayout("comparison")
	b.open("/evaluations/" + now)
	b.click("#delete summary")
	b.checkLayout("evaluation")
	b.submit("#delete button")
	callyard(0, "evals", "delete", before)
	assert.NotContains(t, callyard(0, "evals"), "prompt")

	b.open("/audit")
	b.checkLayout("audit")
	b.fill("[name=task]", task)
	b.submit(".filters button")
	b.sees("#list", "asked to call ship")
	assert.Equal(t, "2", b.eval(`document.querySelectorAll("#list tbody tr").length`))
	for range 250 { // so that the script has a second step to take
		w.must(w.Call(w.ctx, api.NewCall{Tool: "ship", Arguments: []byte(`{"order_id":1}`), Origin: api.Origin{DryRun: true}}))
	}
	b.open("/audit/verify")
	b.click("#start")
	b.sees("#progress", "Checked: 257 tasks and the changes of definitions")
	b.checkLayout("verify")
}
