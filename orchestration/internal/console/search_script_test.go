package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/chromium"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// This browser test is not in e2e, since only in process does a search end its page early without very many tasks.
func TestTheScriptContinuesASearchUntilItIsStopped(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	path, r := chromium.Find(t), testreplica.Start(t, "agents: {a: {}}", scripted.AsTold)
	r.Output(r.Ask("The old needle"))
	for range 130 {
		r.Output(r.Ask("Hay"))
	}
	r.Output(r.Ask("The new needle"))
	replica, err := url.Parse(r.Server)
	require.NoError(t, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if asked := request.URL.Query(); asked.Has("cursor") && asked.Get("text") == "slow" {
			<-request.Context().Done()
			return
		}
		httputil.NewSingleHostReverseProxy(replica).ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)

	tab := chromium.Open(r.Ctx, t, path)
	do := func(step chromedp.Action[chromedp.Void]) { require.NoError(t, chromedp.Do(tab, step)) }
	reads := func(want string) {
		t.Helper()
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			shown, _ := chromedp.Run(tab, chromedp.Evaluate[string](`document.querySelector("main").innerText.trim()`))
			assert.Regexp(t, want, shown)
		}, time.Minute, 50*time.Millisecond)
	}
	do(chromedp.Navigate(front.URL + "/tasks?text=needle"))
	reads(`(?s)The new needle.*The old needle.*(just now|ago)$`)

	do(chromedp.Navigate(front.URL + "/tasks?text=thread"))
	reads(`No tasks match\s+All words must occur.*$`)

	do(chromedp.Navigate(front.URL + "/tasks?text=slow"))
	reads(`may match too\.\s+Stop searching$`)
	do(chromedp.Click(chromedp.CSS("#stop")))
	reads(`may match too\.\s+Search older tasks$`)
}
