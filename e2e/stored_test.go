package e2e

import (
	"archive/zip"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	history "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

var store = flag.String("store", "", "store a data folder and workflow histories under this name, for later builds to open")

var storedTools = []string{"refund", "mail", "read, effect: read"}

// Every release's folder must open, and its waiting tasks must go on.
func TestStoredDataFoldersOpen(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			w := newWorld(t, oneAgent, obedient)
			archive, err := zip.OpenReader(name)
			require.NoError(t, err)
			defer archive.Close()
			require.NoError(t, os.CopyFS(w.data, archive))
			w.boot()
			w.worker(storedTools...)
			of := func(user string) string { return all(w, w.Tasks(w.ctx, client.TaskFilter{User: user}))[0].ID }

			w.decide(w.request(of("approval")).ID, approve)
			assert.Equal(t, `results: {"amount":9007199254740993}`, w.output(of("approval")))
			w.decide(w.request(of("outcome")).ID, api.Decision{Decision: api.SettleRetry})
			assert.Equal(t, `results: {"to":"鞋"}`, w.output(of("outcome")))
			w.output(w.send(of("completed"), "again"))
			assert.Equal(t, []string{`{"id":1}`}, w.asked()[2].Said("tool"))
			assert.JSONEq(t, `[{"id":2},"red"]`, w.output(w.send(of("playbook"), "red")))
			for _, user := range []string{"approval", "outcome", "completed", "playbook"} {
				w.history(of(user))
			}
			assert.Contains(t, w.cli("audit", "verify"), "tasks verify")
			assert.NotRegexp(t, "WARN|ERROR", w.Log())
		})
	}
}

func TestStore(t *testing.T) {
	if *store == "" {
		t.Skip("runs only with -store NAME")
	}
	w := start(t, oneAgent+"policies: [{tools: [mail], action: allow}]", obedient)
	w.backend.HandleFunc("/mail", func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusBadGateway) })
	w.worker("unserved, effect: read, queue_timeout: 3s").Stop()
	worker := w.worker(storedTools...)
	submit := func(user, input string) string {
		id := w.must(w.Submit(w.ctx, api.NewTask{Agent: "a", NewMessage: api.NewMessage{Input: input}, Origin: api.Origin{User: user}})).ID
		w.parked(id)
		return id
	}
	submit("approval", `refund {"amount":9007199254740993}`)
	submit("outcome", `mail {"to":"鞋"}`)
	submit("completed", `read {"id":1}`)
	w.apply(`{name: p, description: d, output: ["{{ steps.found }}", "{{ steps.colour }}"],
  steps: [{id: found, call: read, args: {id: 2}}, {id: colour, ask: {question: "Which colour?"}}]}`)
	w.parked(w.must(w.Call(w.ctx, api.NewCall{Tool: "p", Origin: api.Origin{User: "playbook"}})).ID)

	// One history takes every path: a timer that fires, one that is cancelled, each signal, and continue-as-new.
	task := submit("", "unserved {}\nrefund {}\nrefund {}\nunserved {}")
	require.NoError(t, w.temporal().SignalWorkflow(w.ctx, task, "", "decision", map[string]string{"request": w.request(task).ID, "decision": "approve"}))
	event[*api.DecisionMade](w, task)
	second := w.request(task)
	w.parked(task)
	w.decide(second.ID, approve)
	w.eventually(func() bool { return len(events[*api.CallProposed](w, task)) == 4 })
	w.parked(task)
	w.must(w.Cancel(w.ctx, task))
	w.storeHistory("every-signal", w.history(task))
	task = submit("", "refund {}")
	first := w.temporal().GetWorkflow(w.ctx, task, "").GetRunID()
	for w.temporal().GetWorkflow(w.ctx, task, "").GetRunID() == first {
		w.send(task, "hello")
		w.parked(task)
	}
	w.storeHistory("continued", w.historyOf(task, first))

	worker.Stop()
	w.Stop()
	file, err := os.Create("testdata/" + *store + ".zip")
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(os.DirFS(w.data)))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
}

func (w *world) storeHistory(name string, events []*history.HistoryEvent) {
	encoded, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&history.History{Events: events})
	require.NoError(w.t, err)
	path := "../orchestration/internal/workflow/testdata/" + *store + "-" + name + ".json"
	require.NoError(w.t, os.WriteFile(path, encoded, 0o600))
}
