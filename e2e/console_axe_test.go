package e2e

import (
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const axeFindings = `axe.run({resultTypes: ["violations"]}).then(({violations}) =>
	violations.flatMap((rule) => rule.nodes.map((node) => rule.id + " at " + node.target + ": " + node.failureSummary)))`

// checkAccessibility runs all of axe's default rules on the page as it stands.
func (b *browser) checkAccessibility(name string) {
	b.w.t.Helper()
	modules := os.Getenv("CALLYARD_TEST_NODE_MODULES")
	if modules == "" {
		b.w.t.Log("axe is not installed, so it has not checked", name)
		return
	}
	if b.eval("typeof axe") == "undefined" {
		b.eval("(() => {" + fileText(b.w.t, filepath.Join(modules, "axe-core", "axe.min.js")) + "\n})()")
	}
	b.uncovered()
	findings, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](axeFindings, chromedp.EvalAwaitPromise))
	require.NoError(b.w.t, err)
	assert.Empty(b.w.t, findings, name)
}
