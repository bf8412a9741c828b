package lifecycle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/programs"
)

// Each fault is put into a copy of one source file, and the simulation is compiled with that.
func TestTheSimulationCatchesFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the package again for each fault")
	}
	for name, fault := range map[string]struct{ file, right, wrong, caught string }{
		"a write is retried like a read": {
			"../call/step.go", "safe := outcome == contracts.NoEffect || m.Effect != contracts.Write", "safe := true",
			"a write starts again",
		},
		"one person's votes add up": {
			"votes.go", "by.MayBe(vote.By) {", "false {",
			"without two people's approval",
		},
		"a result does not wake a parked task": {
			"status.go", "waitsInVain := modelsTurn || ", "waitsInVain := ",
			"the task is stuck",
		},
		"a superseded reply is taken": {
			"replies.go", "open > x.Seq", "false",
			"a round has two replies",
		},
		"a call is not judged again when it starts": {
			"workers.go", "&& !admission.Stands(", "&& admission.Stands(",
			"10: a refund starts",
		},
		"a total leaves out the calls that have yet to run": {
			"totals.go", "before.Counts(), after.Counts()", "before.Succeeded, after.Succeeded",
			"11: ",
		},
		"votes outlast the facts that they were for": {
			"../call/consent.go", "case len(v.Changes) > 0:", "case false:",
			"12: ",
		},
		"accepted is taken for done": {
			"../call/worker.go", "onlyAccepted && m.MayFinishLater()", "false",
			"13: ",
		},
		"an agent that another has called escapes its bindings": {
			"delegation.go", "maps.Copy(own.Bind, subject.Bound)", "",
			"2: a refund goes to",
		},
		"a call forgets what it has asked with": {
			"../call/questions.go", "WorkerState: state, ", "",
			"(3: a write begins anew|1: a call goes on without)",
		},
		"a lock is given up while the outcome is unknown": {
			"../call/step.go", "m.enter(Unknown, 0)", "m.enter(Unknown, 0); m.do(Release{m.Locks})",
			"two calls hold one lock",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := string(must(os.ReadFile(fault.file)))
			require.Contains(t, source, fault.right)
			faulty := programs.WriteFile(t, "faulty.go", strings.Replace(source, fault.right, fault.wrong, 1))
			overlay := jsonx.Must(map[string]any{"Replace": map[string]string{must(filepath.Abs(fault.file)): faulty}})

			output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-run", "TestSimulation$",
				"-overlay", programs.WriteFile(t, "overlay.json", string(overlay))).CombinedOutput()

			assert.Error(t, err)
			assert.Regexp(t, "breaks a promise: .*"+fault.caught, string(output))
		})
	}
}
