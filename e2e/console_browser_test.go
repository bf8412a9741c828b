package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/chromium"
)

func findBrowser(t *testing.T) string { return chromium.Find(t) }

// browser is one tab of a headless Chromium.
type browser struct {
	w   *world
	ctx context.Context
}

func (w *world) browser(path string) *browser {
	b := &browser{w, chromium.Open(w.ctx, w.t, path)}
	b.desktop()
	b.scheme("light")
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.w.t.Helper()
	require.NoError(b.w.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) desktop()          { b.do(chromedp.EmulateViewport(1200, 760)) }
func (b *browser) open(path string)  { b.do(chromedp.Navigate(b.w.API + path)) }
func (b *browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

func (b *browser) scheme(name string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	require.NoError(b.w.t, err)
}

func (b *browser) eval(expression string) string {
	b.w.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(b.w.t, err)
	return value
}

// until outlasts a change of page, during which an expression cannot be evaluated.
func (b *browser) until(expression string) {
	b.w.t.Helper()
	b.w.t.Log("until", expression)
	b.w.eventually(func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && Boolean("+expression+")"))
		return holds
	})
}

func element(selector string) string {
	return fmt.Sprintf("document.querySelector(%s)", jsonx.Must(selector))
}

func (b *browser) sees(selector, text string) {
	b.w.t.Helper()
	b.until(fmt.Sprintf("%s?.innerText.includes(%s)", element(selector), jsonx.Must(text)))
}

// uncovered waits until the page's forms take a press.
func (b *browser) uncovered() {
	b.w.t.Helper()
	b.until("document.getAnimations().length === 0")
}

func (b *browser) click(selector string) {
	b.w.t.Helper()
	b.until(element(selector))
	b.uncovered()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// submit presses a button, and waits for the page that follows, or for this one to be brought up to date.
func (b *browser) submit(selector string) {
	b.w.t.Helper()
	b.eval(`window.left = true, document.addEventListener("sent", () => window.left = false)`)
	b.click(selector)
	b.until("!window.left")
}

func (b *browser) fill(selector, text string) {
	b.w.t.Helper()
	b.until(element(selector))
	b.eval(element(selector) + ".value = " + string(jsonx.Must(text)))
	b.eval(element(selector) + `.dispatchEvent(new Event("input"))`)
}

func (b *browser) signIn(key string) {
	b.w.t.Helper()
	b.fill("[name=key]", key)
	b.eval(element("[name=key]") + ".focus()")
	b.press(kb.Enter)
	b.sees(".account", "Sign out")
}

// checkLayout checks that the page fits a desktop and a phone, light and dark, and passes axe on both.
// CALLYARD_TEST_SCREENSHOTS names a folder for pictures of it.
func (b *browser) checkLayout(name string) {
	b.w.t.Helper()
	backgrounds := map[string]bool{}
	for _, view := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "dark", 375, 740}, {"desktop", "light", 1200, 760}} {
		b.scheme(view.scheme)
		b.do(chromedp.EmulateViewport(view.width, view.height, chromedp.EmulateScale(1.5)))
		assert.Equal(b.w.t, "true", b.eval("document.documentElement.scrollWidth <= innerWidth"), "%s fits a %s", name, view.name)
		b.checkAccessibility(name + " on a " + view.name)
		backgrounds[b.eval("getComputedStyle(document.body).backgroundColor")] = true
		if folder := os.Getenv("CALLYARD_TEST_SCREENSHOTS"); folder != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.w.t, err)
			require.NoError(b.w.t, os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), picture, 0o644))
		}
	}
	assert.Len(b.w.t, backgrounds, 2)
}
