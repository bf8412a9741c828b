package console_test

import (
	"database/sql"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestTwoReplicasOnPostgreSQLShareTextsAndConflicts(t *testing.T) {
	t.Parallel()
	const rules = "policies:\n  - action: allow  # for now\n"
	const file = "allow_apply: true\nmodels: {default: {base_url: SCRIPTED, model: scripted}}\nagents: {a: {tools: ['*']}}\n" + rules
	database := postgres.URL(postgres.Start(t).Address)
	r := testreplica.StartOn(t, database, file, scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.Output(r.Ask(`refund {"amount":20}`))
	db, err := sql.Open("pgx", database)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(r.Ctx, `UPDATE applications SET doc = '{"kind":"policy","name":"policies","version":1,"owner":"file"}' WHERE kind = 'policy'`)
	require.NoError(t, err)
	here, there := newVisitor(r), newVisitor(testreplica.StartOn(t, database, file, scripted.AsTold))
	assert.Contains(t, here.get("/definitions/policy/policies").html, rules, "a start gives an earlier release's version its text")

	send := func(v *visitor, source string, button ...string) page {
		return v.post("/definitions/policy", append(button, "source", source, "name", "policies", "based_on", "1")...)
	}
	assert.Contains(t, send(there, "# Reviewed.\n"+rules, "action", "save").html, "Version 1 is in force, as before")
	const draft = "policies: [{action: deny}]"
	conflict := send(here, draft, "action", "save")
	assert.Equal(t, http.StatusConflict, conflict.StatusCode)
	assert.Regexp(t, `(?s)<ins>\+ # Reviewed.*1 more call would be denied`, conflict.html)
	assert.Contains(t, send(there, draft, "seen", goOn(t, conflict)).html, "Version 2 is in force")
}
