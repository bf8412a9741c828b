package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestAnApproverKeepsTheirPlaceAndDrafts(t *testing.T) {
	path := findBrowser(t)
	w := start(t, "agents: {a: {tools: ['*', ask_user]}}\n", scripted.AsTold)
	w.worker(`refund, summary: "Refund {amount} EUR", parameters: {type: object, required: [amount], properties: {` +
		`amount: {type: number, maximum: 500, description: In euros.}, note: {type: string}, notify: {type: boolean}, ` +
		`to: {type: object, properties: {city: {type: string}}}, lines: {type: array, items: {type: object}}}}`)
	var tasks, cards []string
	for n := range 6 {
		tasks = append(tasks, w.submit(fmt.Sprintf(`refund {"amount":%d,"note":"\nTwo\r\nlines"}`, 10+n)))
		cards = append(cards, "#"+w.request(tasks[n]).ID)
	}
	b := w.browser(path)
	top := func(selector string) string {
		return b.eval("Math.round(" + element(selector) + ".getBoundingClientRect().top)")
	}
	b.open("/?tool=refund")
	b.fill(cards[5]+" [name=comment]", "A draft")

	t.Log("a decision moves nothing")
	b.eval(element(cards[1]) + ".scrollIntoView()")
	before := top(cards[2])
	b.submit(cards[1] + " [value=reject]")
	b.sees(cards[1]+" .bad", "Rejected")
	assert.Equal(t, before, top(cards[2]))
	b.press("j")
	assert.Equal(t, cards[2], "#"+b.eval("document.activeElement.id"))

	t.Log("a fault is beside its field and in view, and Enter in a field decides nothing")
	amount := cards[2] + ` [name="arg/amount"]`
	b.do(chromedp.EmulateViewport(375, 600))
	b.click(cards[2] + " .edit summary")
	b.fill(amount, "900")
	b.fill(cards[2]+` [name="arg/lines"]`, "[{“sku”: “7”}]")
	b.click(cards[2] + " [value=edit]")
	b.sees(cards[2]+" .fault:not(:empty)", "Must be at most 500.")
	assert.Equal(t, "arg/amount true", b.eval(`(at => at.name + " " + (at.getBoundingClientRect().top > 0))(document.activeElement)`))
	b.uncovered()
	b.press(kb.Enter)
	b.checkLayout("inbox-form")
	b.fill(amount, "9.50")
	b.submit(cards[2] + " [value=edit]")
	b.sees(cards[2], "Approved as edited")
	assert.Contains(t, w.output(tasks[2]), `{"amount":9.50,"lines":[{"sku":"7"}],"note":"\nTwo\r\nlines"}`)
	edited := b.eval(element(cards[2]+" a") + ".pathname")

	t.Log("several at once, of which one closes meanwhile")
	b.click(cards[3] + " .choose input")
	b.click(cards[4] + " .choose input")
	b.sees("#selected", "2 selected")
	b.checkLayout("inbox-selected")
	b.eval(element(cards[5]) + ".scrollIntoView()")
	b.submit("#several .primary")
	b.checkLayout("decisions")
	w.decide(cards[4][1:], api.Decision{Decision: api.Reject})
	b.submit("#together [value=approve]")
	b.sees("h1", "You approved 1 of 2")
	b.checkLayout("decided")
	b.submit("#back")
	assert.Equal(t, "?tool=refund A draft", b.eval(`location.search + " " + `+element(cards[5]+" [name=comment]")+".value"))

	b.open(edited)
	b.sees(".card", "The call succeeded.")
	b.checkLayout("request-edited")

	t.Log("a card's button keeps the draft message on a task's page")
	b.open("/tasks/" + tasks[0])
	b.fill("#message textarea", "Half a thought")
	b.submit(cards[0] + " [value=approve]")
	b.sees("#status", "Completed")
	assert.Equal(t, "Half a thought", b.eval(element("#message textarea")+".value"))

	t.Log("the command line")
	question := w.request(w.submit(`ask_user {"question":"Which?\nSay so."}`)).ID
	assert.Contains(t, w.cli("requests", "--tool", "ask_user", "--agent", "a"), "Which? Say so.")
	assert.Contains(t, w.cli("requests", question), "summary    Which?\n         | Say so.")
	code, output := w.finish("callyard", "--server", w.API, "approve", cards[5][1:], cards[4][1:])
	assert.Equal(t, 1, code)
	assert.Regexp(t, `(?s)approved\n.*skipped: the request is closed: it was rejected.*skipped 1 of 2 requests`, output)
}
