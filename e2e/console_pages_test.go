package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const consoleShop = `
agents: {support: {tools: ['*']}}
policies:
  - {tools: [refund], summary: "Refund {amount} EUR on order {order_id}"}
  - {tools: [refund], when: args.amount > 100, approval: {quorum: 2, role: finance, expires: 24h}}
  - {tools: [send_mail], action: allow}
auth:
  keys:
    - {name: sam, key: sam, roles: [admin, finance]}
    - {name: shop-backend, key: backend, roles: [submitter]}
    - {name: miriam, key: miriam, roles: [approver, finance]}
  oidc: {issuer: ISSUER, audience: callyard, client_id: console, client_secret: console-secret}
`

// supportScript plays a support agent, and follows a message that spells calls out.
func supportScript(request scripted.Request) scripted.Reply {
	said := request.Said("user")
	if strings.Contains(said[len(said)-1], " {") {
		return scripted.AsTold(request)
	}
	return []scripted.Reply{
		{Text: "I am sorry about that. Let me look at your order.", Calls: []scripted.Call{
			{Name: "get_order", Arguments: `{"order_id":4711}`}, {Name: "check_stock", Arguments: `{"product":"Trail Runner","size":42}`},
		}},
		{Text: "Your size is sold out, so I will ask for a refund.", Calls: []scripted.Call{
			{Name: "refund", Arguments: `{"order_id":4711,"amount":129,"reason":"Sole came loose"}`},
		}},
		{Text: "Done: 120 EUR for the shoes is on its way back to your card."},
		{Text: "Within three working days."},
	}[len(request.Said("assistant"))]
}

func TestConsoleInABrowser(t *testing.T) {
	path, idp := findBrowser(t), issuer.Start(t)
	w := start(t, strings.Replace(consoleShop, "ISSUER", idp.URL, 1), supportScript)
	w.Key = "backend"
	w.backend.HandleFunc("/check_stock", func(out http.ResponseWriter, _ *http.Request) {
		if len(w.hitsOf("check_stock")) == 1 {
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(out, `{"pairs":0}`)
	})
	w.backend.HandleFunc("/refund", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, `{"refund_id":"rf_2093"}`) })
	w.backend.HandleFunc("/send_mail", func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusBadGateway) })
	w.worker("get_order, effect: read, description: Look up an order with its items and payment.",
		"check_stock, effect: read, description: Count the pairs of a product in one size.", "send_mail, description: Send a mail to a customer.",
		"refund, description: Pay money back on an order., parameters: {type: object, properties: {amount: {type: number}}}")
	ask := func(user, input string) string {
		return w.must(w.Submit(w.ctx, api.NewTask{Agent: "support", NewMessage: api.NewMessage{Input: input}, Origin: api.Origin{User: user}})).ID
	}
	task := ask("ada@example.com", "The sole of my new shoes came loose. Can you help with order 4711?")
	refund := "#" + w.request(task).ID
	mail := w.must(w.Call(w.ctx, api.NewCall{Tool: "send_mail", Arguments: []byte(`{"to":"li@example.com","subject":"Your return label"}`)})).ID
	outcome := "#" + w.request(mail).ID

	b := w.browser(path)
	b.open("/")
	b.checkLayout("sign-in")
	idp.SignsIn(issuer.Claims{"roles": "approver finance"})
	b.submit("#sso")
	b.sees(refund, "Refund 129 EUR on order 4711")
	assert.Empty(t, b.eval("document.cookie"))
	b.checkLayout("inbox")

	t.Log("a refused edit stays on screen, through a refresh too")
	b.click(refund + " summary")
	assert.Equal(t, "false", b.eval(element(refund+" [value=approve]")+".checkVisibility()"))
	amount := refund + ` [name="arg/amount"]`
	b.fill(amount, "much")
	b.click(refund + " [value=edit]")
	b.sees(refund+" .fault:not(:empty)", "Write a number")
	small := ask("li@example.com", `refund {"order_id":4802,"amount":15}`)
	rejected := "#" + w.request(small).ID
	b.sees(rejected, "Refund 15 EUR")
	assert.Equal(t, "much", b.eval(element(amount)+".value"))
	b.checkLayout("edit")
	b.fill(amount, "120")
	b.fill(refund+" [name=comment]", "Shipping is not refunded.")
	b.submit(refund + " [value=edit]")
	b.sees(refund, "Edited, and waiting for others")

	t.Log("by keyboard alone")
	b.uncovered()
	b.press("jj")
	assert.Equal(t, rejected, "#"+b.eval("document.activeElement.id"))
	b.press(kb.Tab + kb.Tab + kb.Tab + "just no" + kb.Tab + kb.Tab + kb.Enter)
	b.sees(rejected+" .bad", "Rejected")
	assert.Contains(t, w.output(small), "just no")
	b.fill(outcome+" [name=result]", `{"mail_id": 7}`)
	b.submit(outcome + " [value=succeeded]")
	assert.Equal(t, `{"mail_id":7}`, w.output(mail))

	t.Log("the timeline follows the task")
	b.submit(".account button")
	b.open("/tasks/" + task)
	b.signIn("sam")
	b.sees("#status", "Waiting")
	b.sees("#facts", "(expires in 24 h)")
	b.checkLayout("waiting")
	b.fill(".compose textarea", "When will it arrive?")
	b.click(".call:last-child summary")
	w.vote("miriam", w.request(task).ID, approve)
	b.sees("#status", "Completed")
	b.sees(".answer", "on its way")
	b.sees("details[open]", "rf_2093")
	b.sees(".votes", "Approved by miriam")
	b.checkLayout("task")
	b.submit(".compose button")
	b.sees("#story", "three working days")

	b.open("/tools")
	b.sees("#tool-check_stock", "50% of 2")
	b.checkLayout("tools")
	b.open("/tasks")
	b.checkLayout("tasks")
	b.fill("[name=user]", "li@example.com")
	b.submit(".filters button")
	assert.Equal(t, small, b.eval(`[...document.querySelectorAll("tbody tr")].map((row) => row.id)`))

	t.Log("markup stays text, and a task can be started and cancelled")
	const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	b.open("/tasks/new")
	b.checkLayout("new")
	b.fill("[name=input]", `get_order {"note":"`+markup+"\u202e"+strings.Repeat("w", 300)+`"}`+"\n"+`refund {"amount":1,"order_id":"`+markup+`"}`)
	b.submit("main button")
	b.sees(".card", markup)
	b.click(".call summary")
	b.sees("details[open]", markup+`\u202e`)
	assert.Equal(t, "0", b.eval(`document.querySelectorAll("main img, main script:not([src='/assets/task.js'])").length`))
	b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}))`)
	assert.Equal(t, "undefined", b.eval("window.ran"), "the content security policy holds")
	b.checkLayout("markup")
	b.click("#cancel summary")
	b.submit("#cancel button")
	b.sees("#story", "Cancelled by sam")
}

func TestConsoleShowsTextAsItIsGenerated(t *testing.T) {
	path, goOn := findBrowser(t), make(chan struct{})
	w := newWorld(t, "", func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Raw: func(out http.ResponseWriter) {
			out.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(out, scripted.Chunk(map[string]any{"content": "The <b>first</b> half, "}, ""))
			_ = http.NewResponseController(out).Flush()
			select {
			case <-goOn:
			case <-request.Context.Done():
			}
			_, _ = io.WriteString(out, scripted.Chunk(map[string]any{"content": "and the rest."}, "stop")+scripted.Done)
		}}
	})
	w.configure("models: {default: {base_url: MODEL, model: scripted, stream: true}}\n" + oneAgent)
	w.boot()
	b := w.browser(path)
	b.open("/tasks/new")
	b.fill("[name=input]", "Hi")
	b.submit("main button")
	b.sees(".spoken", "The <b>first</b> half")
	close(goOn)
	b.sees(".answer", "and the rest.")
	b.until("!" + element(".spoken"))
}
