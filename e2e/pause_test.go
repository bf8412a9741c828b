package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestAPauseHoldsAQueuedCallAcrossARestart(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	w.worker("refund").Kill()
	queued := w.call("refund", "{}")
	pause := regexp.MustCompile(`pause_\w+`).FindString(w.cli("pause", "--tool", "refund", "--reason", "The bank pays twice"))
	unwanted := w.submit("refund {}")
	for _, task := range []string{queued, unwanted} {
		assert.Equal(t, pause, event[*api.CallHeld](w, task).Pause)
	}

	w.Kill()
	w.boot()
	w.worker("refund", "look")
	w.output(w.call("look", "{}"))
	assert.Contains(t, w.cli("pauses"), pause)
	assert.Contains(t, w.cli("show", queued), "the end of a pause: The bank pays twice")
	assert.Contains(t, w.cli("cancel", "--agent", "a", "--dry-run"), unwanted)
	assert.Contains(t, w.cli("cancel", "--agent", "a"), "tasks cancelled: 1")
	assert.Empty(t, w.hitsOf("refund"))

	w.cli("resume", pause)
	w.output(queued)
	w.reaches(unwanted, api.Cancelled)
	assert.Len(t, w.hitsOf("refund"), 1)
	assert.Regexp(t, `(?s)pause.started.*pause.ended`, w.cli("audit", "--task", "definitions"))
}
