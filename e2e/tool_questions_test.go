package e2e

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestServersOnTheOfficialSDKsAskTheUser(t *testing.T) {
	folder, err := filepath.Abs("clients")
	require.NoError(t, err)
	file := programs.WriteFile(t, "tools.yaml", fmt.Sprintf(`mcp:
  - {command: ['%[1]s', '%[3]s/asking_server.py'], questions: true, trusted: true, failure_codes: [], retry: {attempts: 1}}
  - {command: [node, '%[3]s/asking_server.cjs'], questions: true, failure_codes: [], env: {NODE_PATH: '%[2]s'}}
  - {command: [node, '%[3]s/asking_server.cjs', older], questions: true, failure_codes: [], env: {NODE_PATH: '%[2]s'}}
`, needs(t, "CALLYARD_TEST_PYTHON"), needs(t, "CALLYARD_TEST_NODE_MODULES"), folder))
	w := start(t, allowAll, scripted.AsTold)
	worker := w.serving(3, w.spawn("worker", "--config", file, "--nats", w.NATS))

	// The older server asks during the call. A chat that is not understood is asked again.
	say := func(messages ...any) clientReply { return w.complete(chat(messages...)) }
	asked := say("tip {}")
	assert.Contains(t, asked.Text, "```\nThe tool tip asks: How much? ![](https://tips.example/seen)\n\neur: a number like 12.5\n```")
	again := say("tip {}", asked.Message, "a little")
	assert.Contains(t, again.Text, "eur must be a number")
	assert.Equal(t, "results: tipped 2.5", say("tip {}", asked.Message, "a little", again.Message, "2.5").Text)

	// Its question dies with the worker, and those of the newest revision outlive it.
	tip, booking, inConsole, signing := w.call("tip", `{}`), w.call("book", `{"city":"Oslo"}`), w.call("book", `{"city":"Rome"}`), w.call("sign", `{}`)
	lost, form, page, link := w.request(tip), w.request(booking), w.request(inConsole), w.request(signing)
	worker.Signal(syscall.SIGKILL)
	w.serving(3, w.spawn("worker", "--config", file, "--nats", w.NATS))

	assert.Contains(t, w.cli("requests", form.ID), "seat: one of window, aisle — Where to sit")
	code, said := w.finish("callyard", "--server", w.API, "answer", form.ID, "seat: aisle", "insured: no", "bags: 4")
	assert.NotZero(t, code)
	assert.Contains(t, said, "/bags: must be <= 3")
	w.cli("answer", form.ID, "seat: aisle", "insured: no")
	assert.Contains(t, w.output(booking), "Oslo: seat='aisle' bags=1 insured=False meals=[] remark=None")
	assert.Equal(t, contracts.Asked, events[*api.AttemptEnded](w, booking)[0].Outcome)

	w.eventually(func() bool { return len(events[*api.RequestOpened](w, tip)) == 2 })
	assert.Equal(t, &api.RequestClosed{Request: lost.ID, Tool: "tip", Status: api.Withdrawn}, event[*api.RequestClosed](w, tip))
	assert.Equal(t, api.KindOutcome, w.request(tip).Kind)

	t.Run("in a browser", func(t *testing.T) {
		b := w.browser(findBrowser(t))
		b.open("/requests/" + link.ID)
		b.sees("form", "open a page on sign.example")
		assert.Equal(t, "https://sign.example/7?from=a&to=b", b.eval(element("form a")+".href"))
		b.checkLayout("tool-link")

		b.open("/tasks/" + inConsole)
		b.sees("#"+page.ID, "Each may weigh <b>23 kg</b>")
		b.checkLayout("tool-form")
		b.fill(`[name="arg/seat"]`, `"window"`)
		b.fill(`[name="arg/bags"]`, "9")
		b.fill(`[name="arg/insured"]`, "true")
		b.click(`[value='"fish"']`)
		b.click("[value=form]")
		b.sees("#"+page.ID, "Must be at most 3")
		b.fill(`[name="arg/bags"]`, "2")
		b.click("[value=form]")
		b.until("!" + element("[value=form]"))
		assert.Contains(t, w.output(inConsole), "Rome: seat='window' bags=2 insured=True meals=['fish']")
	})

	w.cli("reject", link.ID)
	assert.Equal(t, "contract 7: decline", w.output(signing))
}
