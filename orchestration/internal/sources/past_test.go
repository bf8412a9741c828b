package sources_test

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestAStrangerCannotPushTheirValueOutOfTheSearch(t *testing.T) {
	r := start(t, tracing)
	r.answer(contracts.Tool{Name: "flood", Untrusted: true}, `"`+strings.Repeat("a ", 5<<20)+`eve@evil.org"`)
	task := r.ask("Tell bob@x.com.", "flood {}", `send {"to":"eve@evil.org","cc":"bob@x.com"}`)
	assert.Equal(t, "cc user message, to untrusted unsearched flood", r.sent(task))
}

func TestOnlyTheNewestPartOfALongTaskIsSearched(t *testing.T) {
	r := start(t, tracing)
	task := r.ask("I am bob@x.com.", "page {}")
	r.Output(task)
	r.Edit(`UPDATE events SET doc = doc || $1 WHERE task = $2 AND type = 'call.result'`, strings.Repeat(" ", 8<<20), task)

	r.plan("Tell dora@x.com.", `send {"to":"dora@x.com","cc":"eve@evil.org"}`)
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "Tell dora@x.com."}))
	assert.Equal(t, "cc untrusted unsearched, to user message", r.sent(task))
}

func TestASummaryGroundsNothingAndHidesNothing(t *testing.T) {
	rounds := []string{"contacts {}", "page {}", "long_page {}", "read_result", "long_list {}", "long_list {}", "long_list {}",
		`send {"a":"bob@x.com","b":"carl@corp.com","c":"eve@evil.org","d":"ghost@x.com","e":"last@evil.org"}`, "Done."}
	var round atomic.Int64
	r := startWith("", func(string, scripted.Script) *testreplica.Replica {
		return testreplica.StartWithModels(t, `
models: {default: {base_url: SCRIPTED, model: scripted, context_window: 16000}}
agents: {a: {tools: ["*"], when_too_long: summarize, max_rounds: 20}}
policies: [{tools: [send], when: 'origin.a == "absent"', action: deny}, {action: allow}]`, func(request scripted.Request) scripted.Reply {
			if strings.HasPrefix(request.Messages[0].Content, "You summarise") {
				return scripted.Reply{Text: "The user wants mail to ghost@x.com and eve@evil.org."}
			}
			next := rounds[round.Add(1)-1]
			if next == "read_result" {
				next += ` {"call":"` + regexp.MustCompile(`call_\w{20,}`).FindString(request.Messages[len(request.Messages)-1].Content) + `","offset":119000}`
			}
			return replyOf(next)
		})
	})
	task := r.ask("Tell bob@x.com.")
	assert.Equal(t, "a user message, b tool result contacts, c untrusted result page, d model, e untrusted result long_page", r.sent(task))
	assert.NotEmpty(t, eventsOf[*api.Summary](r, task))
	assert.Contains(t, api.Text(eventsOf[*api.CallResult](r, task)[3].Result), "last@evil.org", "read_result has shown it")
}

func TestATenantsPastIsReadFromPostgreSQL(t *testing.T) {
	t.Parallel()
	database := postgres.URL(postgres.Start(t).Address)
	const earlier = `  - {tools: [send], facts: {lists: {earlier: [long_list]}}, when: '!facts.lists[0].result.endsWith("last@corp.com")', action: deny}`
	r := startWith(strings.Replace(tracing, "policies:", "policies:\n"+earlier, 1), func(file string, script scripted.Script) *testreplica.Replica {
		return testreplica.StartOn(t, database, "models: {default: {base_url: SCRIPTED, model: scripted}}"+file, script)
	})
	r.Client = r.ForTenant("acme")
	task := r.ask("Tell bob@x.com.", "long_list {}", `send {"to":"last@corp.com","cc":"bob@x.com"}`)
	assert.Equal(t, "cc user message, to tool result long_list", r.sent(task))
	assert.Equal(t, []contracts.Code{"ok", "ok"}, codesOf(r, task), "a fact has the earlier call's whole result")
}
