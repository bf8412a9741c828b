package e2e

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// stopTime freezes the animations of this page and the next, so that a cover stays however slow the test is.
func (b *browser) stopTime() { b.setAnimationRate(0) }

func (b *browser) resumeTime() {
	b.setAnimationRate(1)
	b.uncovered()
}

func (b *browser) setAnimationRate(rate float64) {
	_, err := chromedp.Call(b.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
	require.NoError(b.w.t, err)
}

// tap presses whatever is at an element's middle, and says what that was.
func (b *browser) tap(selector string) (hit string) {
	b.w.t.Helper()
	middle := func(axis, size string) float64 {
		at, err := strconv.ParseFloat(b.eval(fmt.Sprintf("(r => r.%s + r.%s / 2)(%s.getBoundingClientRect())", axis, size, element(selector))), 64)
		require.NoError(b.w.t, err)
		return at
	}
	x, y := middle("x", "width"), middle("y", "height")
	hit = b.eval(fmt.Sprintf("document.elementFromPoint(%f, %f).className", x, y))
	b.do(chromedp.MouseClickXY(x, y))
	return hit
}

func TestNoPressDecidesACardThatHasJustComeOrMoved(t *testing.T) {
	path := findBrowser(t)
	w := start(t, oneAgent, scripted.AsTold)
	w.worker("refund")
	refund := func(n int) string { return w.request(w.call("refund", fmt.Sprintf(`{"n":%d}`, n))).ID }
	approveOf := func(request string) string { return "#" + request + " [value=approve]" }
	first, second := refund(1), refund(2)
	b := w.browser(path)
	b.do(chromedp.EmulateViewport(375, 2000))
	b.open("/")
	b.uncovered()

	t.Log("the next card comes under the finger")
	b.submit(approveOf(first))
	b.stopTime()
	b.open("/")
	assert.Equal(t, "cover", b.tap(approveOf(second)))
	b.eval(element(approveOf(second)) + ".focus()")
	b.press(kb.Enter)
	b.sees("#"+second+" output", "only just appeared")
	b.resumeTime()

	t.Log("a live update adds a card, and then the one above it shrinks")
	b.click("#" + second + " summary")
	b.uncovered()
	b.stopTime()
	third := refund(3)
	b.until(element("#" + third))
	assert.Equal(t, "cover", b.tap(approveOf(third)))
	b.resumeTime()
	b.stopTime()
	b.click("#" + second + " summary")
	assert.Equal(t, "cover", b.tap(approveOf(third)))
	b.resumeTime()
	assert.Len(t, all(w, w.Requests(w.ctx, client.RequestFilter{})), 2)

	t.Log("a card that closes leaves its place, and none of its content")
	place := element(approveOf(third)) + ".getBoundingClientRect().y"
	before := b.eval(place)
	w.decide(second, approve)
	b.sees("#"+second, "no longer waits")
	assert.Equal(t, before, b.eval(place))
	b.checkLayout("closed-card")
	b.submit(approveOf(third))
	b.sees("#"+third, "Approved")
}

func TestAnOpenPageForgetsWhatIsErased(t *testing.T) {
	path := findBrowser(t)
	w := start(t, oneAgent, scripted.AsTold)
	w.worker("refund")
	b := w.browser(path)
	w.request(w.call("refund", "{}")) // which keeps the inbox from being drawn anew
	for _, page := range []func(api.Request) string{
		func(r api.Request) string { return "/tasks/" + r.Task },
		func(r api.Request) string { return "/tasks/" + r.Task + "?through=1" },
		func(r api.Request) string { return "/?decided=" + r.ID },
	} {
		request := w.request(w.submit(`refund {"iban":"DE02","n":1} & refund {"iban":"DE02","n":2}`))
		w.decide(request.ID, api.Decision{Decision: api.Reject})
		b.open(page(request))
		b.sees("main", "DE02")
		w.must(w.Erase(w.ctx, request.Task))
		b.until(`!document.documentElement.outerHTML.includes("DE02") && !` + element(".compose"))
	}
}

func TestACancelledWriteShowsAsUnknownAndOffersNoRetry(t *testing.T) {
	w := start(t, oneAgent, scripted.AsTold)
	arrived, release := w.hold("refund")
	defer release()
	w.worker("refund")
	task := w.submit("refund {}")
	w.decide(w.request(task).ID, approve)
	receive(w, arrived)
	w.must(w.Cancel(w.ctx, task))
	w.eventually(func() bool { return len(events[*api.AttemptEnded](w, task)) == 2 }) // the second is the worker's own report

	shown := w.visitor().get("/tasks/" + task).html
	assert.Contains(t, shown, `">outcome unknown</span>`)
	assert.Contains(t, shown, "It did not happen")
	assert.Contains(t, shown, "will not start again")
	assert.NotRegexp(t, "Run it again|Cancel task|>queued<", shown)
}
