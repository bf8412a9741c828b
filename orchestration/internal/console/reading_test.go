package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestEveryKindOfLineEndIsALineBreak(t *testing.T) {
	r := startShop(t)
	task := r.Ask(`close {"note":"one\r\ntwo\rthree"}` + "\nfour\rfive")
	r.OpenRequest(task)
	shown := signedIn(r, "root").get("/tasks/" + task).html
	assert.Contains(t, shown, "<dd>one\ntwo\nthree</dd>")
	assert.NotContains(t, shown, `\u000d`)
}

func TestARowHasTheWordsOfAnAnswerWithoutItsMarks(t *testing.T) {
	r := testreplica.Start(t, shop, func(request scripted.Request) scripted.Reply { return scripted.Reply{Text: request.Last().Content} })
	for answer, want := range map[string]string{
		"**Done.**\n\n| Order | State |\n|---|---|\n| 4711 | <b>paid |": "Done. Order State 4711 &lt;b&gt;paid",
		`["*a*"]`: "[&#34;*a*&#34;]",
	} {
		r.Output(r.Ask(answer))
		assert.Contains(t, signedIn(r, "root").get("/tasks").source, "<small>"+want+"</small>")
	}
}

func TestTheTasksToCancelAreListedWithTheirUsers(t *testing.T) {
	r := startControlled(t)
	refundOf(r, "app", "ada")
	assert.Regexp(t, `data-label="User">.*>ada<`, signedIn(r, "oncall").get("/controls/cancel?tool=refund").html)
}
