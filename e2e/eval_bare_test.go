package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// In it, a message is the scripted model's orders.
const countingSuite = `
tools: [{name: count, effect: read, parameters: {type: object, properties: {n: {type: integer}}}}]
stop_at_calls: true
cases:
  - {name: NAME, messages: ['count {"n":SEVEN}'], expect: {calls: [{tool: count, arguments: {n: 7}}]}}
`

func TestBothSidesArePairedFromOneCommandOrFromTwoReports(t *testing.T) {
	w := newWorld(t, "", scripted.AsTold)
	w.configure("models: {local: {base_url: MODEL, model: scripted}}")
	w.boot()
	suite := func(name, seven string) string {
		return programs.WriteFile(t, name+".yaml", strings.NewReplacer("NAME", name, "SEVEN", seven).Replace(countingSuite))
	}
	plain, quoted := suite("plain", "7"), suite("quoted", `"7"`)
	const paired = `only through Callyard +1 +0 +1\n.*\ndifference +\+50.0 points +\+0.0 points +\+100.0 points`
	assert.Regexp(t, paired, w.cli("eval", plain, quoted, "--paired"))
	require.Len(t, w.asked(), 4)

	bare, now := filepath.Join(t.TempDir(), "bare.json"), filepath.Join(t.TempDir(), "now.json")
	assert.Contains(t, w.evalFails(plain, quoted, "--bare", "--save", bare), "FAILED  quoted [bare]")
	stored := strings.TrimSpace(w.cli("evals", "store", bare))
	assert.Contains(t, w.cli("evals"), "1/2 (50.0%) bare")
	assert.Regexp(t, paired, w.cli("eval", plain, quoted, "--baseline", stored, "--save", now))
	assert.Regexp(t, paired, w.cli("evals", "compare", bare, now))
	assert.Regexp(t, paired, w.cli("evals", "compare", stored, now))
	assert.Contains(t, w.evalFails(plain, plain), `both have a case "plain"`)
}
