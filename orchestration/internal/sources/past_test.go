package sources_test

import (
	"strings"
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

func TestATenantsPastIsReadFromPostgreSQL(t *testing.T) {
	t.Parallel()
	database := postgres.URL(postgres.Start(t).Address)
	r := startWith(tracing, func(file string, script scripted.Script) *testreplica.Replica {
		return testreplica.StartOn(t, database, "models: {default: {base_url: SCRIPTED, model: scripted}}"+file, script)
	})
	r.Client = r.ForTenant("acme")
	task := r.ask("Tell bob@x.com.", "long_list {}", `send {"to":"last@corp.com","cc":"bob@x.com"}`)
	assert.Equal(t, "cc user message, to tool result long_list", r.sent(task))
}
