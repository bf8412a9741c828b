// Package chromium starts a headless browser that reaches nothing but loopback.
package chromium

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// startTimeout only ends a start that is stuck.
const startTimeout = 4 * time.Minute

// Find returns its path. It skips the test where there is none, unless CALLYARD_TEST_NEEDS_BROWSER is set.
func Find(t *testing.T) string {
	for _, name := range []string{os.Getenv("CALLYARD_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.Empty(t, os.Getenv("CALLYARD_TEST_NEEDS_BROWSER"), "Chromium is not installed")
	t.Skip("Chromium is not installed; CALLYARD_TEST_BROWSER can name it")
	return ""
}

// Open returns the context of a tab, which is closed when the test ends.
func Open(ctx context.Context, t testing.TB, path string) context.Context {
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(startTimeout),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}
