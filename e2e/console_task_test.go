package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const markdownAnswer = "### Your refund\n**20 EUR** is on its way. See [our terms](https://shop.example/terms). ![](https://shop.example/seen.png)\n\n" +
	"| | Amount |\n|-|-:|\n| Shoes | 20 |\n\n1. Keep the `box`\n2. <b>Smile</b>\n\n```\nrf_2093\n```"

func inView(selector string) string {
	return "(({top, bottom}) => top >= 0 && bottom <= innerHeight)(" + element(selector) + ".getBoundingClientRect())"
}

func TestConsoleFollowsSearchesAndUndoesATask(t *testing.T) {
	path, pieces := findBrowser(t), make(chan string)
	w := newWorld(t, "", func(request scripted.Request) scripted.Reply {
		switch said := request.Said("user"); said[len(said)-1] {
		case "Sum it up":
			return scripted.Reply{Text: markdownAnswer}
		case "Go on":
			return scripted.Reply{Raw: func(out http.ResponseWriter) { streamPieces(out, request, pieces) }}
		}
		return scripted.AsTold(request)
	})
	w.configure(`models: {default: {base_url: MODEL, model: scripted, stream: true, price: {input: 3, output: 15}}}
agents: {a: {tools: [refund, warehouse, ask_user]}, warehouse: {description: Knows the stock.}}
policies: [{tools: [refund], undo: {call: take_back, args: {amount: "{{ args.amount }}"}}}, {action: allow}]`)
	w.boot()
	w.worker("refund", "take_back")
	input := `warehouse {"input":"Size 42?"} & refund {"amount":20}` + "\n" + `ask_user {"question":"Which card?\nVisa or Amex?","choices":["Visa","Amex"]}`
	task := w.must(w.Submit(w.ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: input}, Origin: api.Origin{User: strings.Repeat("auth0x", 40)}})).ID
	w.request(task)
	b := w.browser(path)
	b.open("/tasks?user=0xauth&tool=refund")
	b.sees("#"+task, "Which card? Visa or Amex?")
	b.checkLayout("search")

	t.Log("Cancel asks first, and a card's button leaves the draft")
	b.open("/tasks/" + task)
	b.sees("#purpose", "Answer the question")
	b.click("#cancel summary")
	b.checkLayout("cancel")
	b.click("#cancel summary")
	b.fill("#input", "Sum it up")
	b.click(".card [value=Visa]")
	b.sees("#status", "Completed")
	b.sees("#purpose", "Continue the conversation")
	assert.Equal(t, "Sum it up", b.eval(element("#input")+".value"))

	t.Log("a message that is sent from earlier events leads to the latest")
	b.open("/tasks/" + task + "?through=3")
	b.fill("#input", "Sum it up")
	b.submit("#message button")
	b.sees(".markdown table", "Shoes")
	assert.Empty(t, b.eval("location.search"))
	assert.Equal(t, "0", b.eval(`document.querySelectorAll(".markdown :is(img, b)").length`))
	b.checkLayout("markdown")

	t.Log("the page follows an answer, until its reader goes back")
	b.fill("#input", "Go on")
	b.submit("#message button")
	pieces <- strings.Repeat("A line.\n", 80) + "First"
	b.sees(".spoken", "First")
	b.until(inView("#message") + " && " + inView("#status") + " && " + inView("#cancel summary"))
	b.eval(`addEventListener("scroll", () => window.wentBack = scrollY === 0), scrollTo(0, 0)`)
	b.until("window.wentBack")
	pieces <- strings.Repeat("\nA line.", 20) + "Second"
	b.sees(".spoken", "Second")
	assert.Equal(t, "0", b.eval("scrollY"))
	close(pieces)

	b.submit("#undo button")
	b.sees("#report", "would be undone by take_back")
	b.checkLayout("plan")
	assert.Empty(t, w.hitsOf("take_back"))
	b.submit("#follow-plan button")
	b.sees("#report", "Everything was undone")
	assert.Len(t, w.hitsOf("take_back"), 1)

	b.open("/tasks/" + task)
	b.submit(".thought .meta a")
	b.sees(".prompt", "Size 42?")
	b.checkLayout("prompt")
}

func streamPieces(out http.ResponseWriter, request scripted.Request, pieces <-chan string) {
	out.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case <-request.Context.Done():
			return
		case piece, more := <-pieces:
			if !more {
				_, _ = io.WriteString(out, scripted.Chunk(map[string]any{}, "stop")+scripted.Done)
				return
			}
			_, _ = io.WriteString(out, scripted.Chunk(map[string]any{"content": piece}, ""))
			_ = http.NewResponseController(out).Flush()
		}
	}
}
