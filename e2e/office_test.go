package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// startOffice runs examples/office as its files are, with a scripted model.
func startOffice(t *testing.T, script scripted.Script) (*world, *process.Process) {
	w := newWorld(t, "", script)
	folder, err := filepath.Abs("../examples/office")
	require.NoError(t, err)
	w.file, w.env = folder+"/callyard.yaml", []string{"OPENAI_BASE_URL=" + w.modelURL}
	w.boot()
	office := w.serving(5, w.spawn("office", "--nats", w.NATS))
	w.cli("apply", folder+"/onboard.yaml")
	w.cli("apply", folder+"/targets.yaml")
	return w, office
}

func (w *world) askOffice(input string) string {
	return w.must(w.Submit(w.ctx, api.NewTask{Agent: "office", NewMessage: api.NewMessage{Input: input}, Origin: api.Origin{TimeZone: "Asia/Tokyo"}})).ID
}

func TestACustomerIsOnboardedOnceThroughACorrectionAndAKill(t *testing.T) {
	w, office := startOffice(t, inTurn(
		calling("onboard_customer", `{"name":"Acme","email":"hi@acme.example"}`),
		calling("ask_user", `{"question":"What is Acme's VAT id?"}`),
		calling("onboard_customer", `{"name":"Acme","email":"hi@acme.example","vat_id":"DE12"}`),
		saying("Acme is on board."),
	))
	task := w.askOffice("Onboard Acme, hi@acme.example.")
	assert.Equal(t, "What is Acme's VAT id?", w.request(task).Summary)
	assert.Regexp(t, "(?s)vat_id.*Ask the user", w.asked()[1].Last().Content)
	assert.Empty(t, events[*api.AttemptStarted](w, task), "nothing runs without its inputs")

	correction := w.request(w.send(task, "DE12"))
	assert.Equal(t, "DE12 is not a valid VAT id.\nPlease give the correct vat_id.", correction.Summary)
	w.Kill()
	w.boot()
	w.cli("answer", correction.ID, "DE123456789")

	assert.Equal(t, "Acme is on board.", w.output(task))
	assert.Contains(t, w.asked()[3].Last().Content, `"vat_id":"DE123456789"`)
	assert.Len(t, w.asked()[3].Said("tool"), 3, "the steps are not in the transcript")
	w.logged(office, "Welcome, Acme!")
	assert.Equal(t, 1, strings.Count(office.Log(), "created a customer"))
	assert.Equal(t, 1, strings.Count(office.Log(), "sent a mail"))
}

func TestEachDepartmentThatMissedItsTargetIsMailed(t *testing.T) {
	w, office := startOffice(t, func(request scripted.Request) scripted.Reply {
		if request.Last().Role == "tool" {
			return saying(request.Last().Content)
		}
		today, _ := time.Parse(time.DateOnly, regexp.MustCompile(`\d{4}-\d\d-\d\d`).FindString(request.Said("system")[0]))
		return calling("chase_targets", `{"month":"`+today.AddDate(0, 0, -today.Day()).Format("2006-01")+`"}`)
	})
	assert.JSONEq(t, `{"mailed":["North","West"]}`, w.output(w.askOffice("Mail whoever missed last month's target.")))
	w.logged(office, `North missed its target for 2\d{3}-\d\d by 20\.`)
	w.logged(office, `West missed its target for 2\d{3}-\d\d by 5\.`)
	assert.Equal(t, 2, strings.Count(office.Log(), "sent a mail"))
	assert.Contains(t, w.asked()[0].Said("system")[0], "Asia/Tokyo")
}

func TestAReminderFiresAfterARestart(t *testing.T) {
	restarted := make(chan struct{})
	w, _ := startOffice(t, func(request scripted.Request) scripted.Reply {
		switch last := request.Last(); {
		case len(request.Said("assistant")) == 0:
			return calling("set_reminder", `{"text":"Call the bank","in":"6s"}`)
		case last.Role == "tool":
			return saying("I will.")
		}
		select {
		case <-restarted:
		case <-request.Context.Done():
		}
		return saying("Woken by: " + request.Last().Content)
	})
	task := w.askOffice("Remind me to call the bank.")
	assert.Equal(t, `"I will."`, string(event[*api.Answer](w, task).Output))
	w.Kill()
	close(restarted)
	w.boot()
	w.eventually(func() bool { return len(events[*api.Answer](w, task)) == 2 })
	assert.Regexp(t, "(?s)Woken by: .*Call the bank", w.output(task))
	assert.Empty(t, all(w, w.Reminders(w.ctx, task)))
}
