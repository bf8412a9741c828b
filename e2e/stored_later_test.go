package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

const unservedPoll = "job_state, effect: read, queue_timeout: 8760h"

// keptURL is where the provider's copy of a callback URL lies: in the data folder, so that it is stored too.
func (w *world) keptURL() string { return filepath.Join(w.data, "callback.txt") }

var statesOfLargerWork = []storedState{
	{
		name: "an accepted call",
		leave: func(w *world) string {
			urls := w.accepting("charge", nil)
			task := w.submitFor("ada", "charge {}")
			event[*api.CallAccepted](w, task)
			require.NoError(w.t, os.WriteFile(w.keptURL(), []byte(receive(w, urls)), 0o600))
			return task
		},
		finish: func(w *world, task string) {
			status, answer := w.post(regexp.MustCompile(`^http://[^/]+`).ReplaceAllString(string(contentOf(w.t, w.keptURL())), w.API), `{"result": "charged"}`)
			assert.Equal(w.t, http.StatusOK, status, answer)
			assert.Equal(w.t, "results: charged", w.output(task))
		},
	},
	{
		name: "an accepted call that a webhook finishes",
		leave: func(w *world) string {
			w.accepting("collect", nil)
			task := w.submitFor("ada", "collect {}")
			event[*api.CallAccepted](w, task)
			return task
		},
		finish: func(w *world, task string) {
			body := fmt.Sprintf(`{"id":%q}`, w.must(w.Task(w.ctx, task)).WaitingFor[0].Call)
			w.post(w.API+"/v1/triggers/bank", body, "X-Hub-Signature-256", gitHubSignature(body))
			assert.Equal(w.t, "results: "+body, w.output(task))
		},
	},
	{
		name: "an accepted call that is being polled",
		leave: func(w *world) string {
			w.worker(unservedPoll).Stop()
			w.accepting("job", nil)
			task := w.submitFor("ada", "job {}")
			w.eventually(func() bool { return len(events[*api.CallQueued](w, task)) == 2 })
			return task
		},
		finish: func(w *world, task string) {
			w.worker(unservedPoll)
			assert.Equal(w.t, `results: {"done":true}`, w.output(task))
			w.ran("job_state", `{"done":true}`)
		},
	},
	{
		name: "an approval under another agent, for a tool that it has searched for",
		leave: func(w *world) string {
			return w.waitingAfter(asking("clerk", `find_tools {"query":"refund"}`+"\n"+`refund {"amount":1}`))
		},
		finish: func(w *world, task string) {
			w.decide(w.request(task).ID, approve)
			assert.Regexp(w.t, `^results: results: \{"tools":.*"amount":1`, w.output(task))
			assert.Len(w.t, w.hitsOf("refund"), 1)
			w.ran("refund", w.hitsOf("refund")[0].body)
		},
	},
}
