package e2e

import (
	"net/http"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

const unservedLookUp = "find_deposit, effect: read, queue_timeout: 8760h"

var statesOfMoney = []storedState{
	{
		name:  "an approval with a total and a fact",
		leave: func(w *world) string { return w.waitingAfter(`payout {"amount":80.5}`) },
		finish: func(w *world, task string) {
			request := w.request(task)
			assert.JSONEq(w.t, `{"of":"ada"}`, string(request.Facts["balance"]))
			assert.Equal(w.t, "80.5", string(all(w, w.Totals(w.ctx, client.TotalFilter{Name: "paid_out", Key: "ada"}))[0].Value))
			w.decide(request.ID, approve)
			assert.Equal(w.t, `results: {"amount":80.5}`, w.output(task))
			w.ran("balance", `{"of":"ada"}`)
			w.ran("payout", `{"amount":80.5}`)
		},
	},
	{
		name: "a call that waits for the lock of a write that was running",
		leave: func(w *world) string {
			arrived, _ := w.hold("transfer")
			w.submitFor("ada", `transfer {"n":1}`)
			receive(w, arrived)
			task := w.submitFor("ada", `transfer {"n":2}`)
			event[*api.CallHeld](w, task)
			return task
		},
		finish: func(w *world, task string) {
			holder := w.must(w.Task(w.ctx, task)).WaitingFor[0].HolderTask
			unsettled := w.request(holder)
			w.ran("transfer")
			w.decide(unsettled.ID, api.Decision{Decision: api.SettleSucceeded})
			assert.Equal(w.t, `results: {"n":2}`, w.output(task))
			w.ran("transfer", `{"n":2}`)
		},
	},
	{
		name: "a paused call",
		leave: func(w *world) string {
			_, err := w.Pause(w.ctx, api.NewPause{Tools: []string{"ship"}, Reason: "A strike"})
			require.NoError(w.t, err)
			task := w.submitFor("ada", "ship {}")
			event[*api.CallHeld](w, task)
			return task
		},
		finish: func(w *world, task string) {
			w.ran("ship")
			w.cli("resume", w.must(w.Task(w.ctx, task)).WaitingFor[0].Pause)
			w.output(task)
			w.ran("ship", "{}")
		},
	},
	{
		name: "an unknown outcome that is being looked up",
		leave: func(w *world) string {
			w.worker(unservedLookUp).Stop()
			w.backend.HandleFunc("/deposit", func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusInternalServerError) })
			task := w.submitFor("ada", "deposit {}")
			w.eventually(func() bool { return len(events[*api.CallQueued](w, task)) == 2 })
			return task
		},
		finish: func(w *world, task string) {
			w.worker(unservedLookUp)
			assert.Regexp(w.t, `A look-up has shown that it succeeded.*\n\{"found":true\}$`, w.output(task))
			w.ran("find_deposit", `{"found":true}`)
			w.ran("deposit")
		},
	},
	{
		name: "an undo that waits for approval",
		leave: func(w *world) string {
			undo := w.must(w.Undo(w.ctx, w.completedAfter(`lend {"room":12}`), api.NewUndo{})).ID
			w.reaches(undo, api.Waiting)
			return undo
		},
		finish: func(w *world, task string) {
			w.decide(w.request(task).ID, approve)
			assert.Contains(w.t, w.output(task), `"remaining":0`)
			w.ran("unbook", `{"room":12}`)
		},
	},
}
