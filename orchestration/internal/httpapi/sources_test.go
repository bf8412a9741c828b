package httpapi_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func applyText(r *testreplica.Replica, content string, variables map[string]string) api.Definition {
	r.T.Helper()
	applied, err := r.Apply(r.Ctx, api.Apply{Content: content, Variables: variables})
	require.NoError(r.T, err)
	return applied[0]
}

func versionsOf(r *testreplica.Replica, kind, name string) []api.Definition {
	return testreplica.All(r, r.Versions(r.Ctx, kind, name))
}

func TestCommentsAreKeptWithoutANewVersion(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	const first = "# Ours.\nagents:\n  b:\n    instructions: Serve ${SHOP}.  # by name\n"
	shop := map[string]string{"SHOP": "Acme"}
	applyText(r, "\ufeff"+strings.ReplaceAll(first, "\n", "\r\n"), shop)
	assert.False(t, applyText(r, first+"\n", shop).TextOnly)
	generation, err := r.Record.Generation(r.Ctx)
	require.NoError(t, err)

	second := strings.Replace(first, "Ours", "Theirs", 1)
	changed := applyText(r, second, shop)
	assert.Equal(t, []any{1, true, true}, []any{changed.Version, changed.Unchanged, changed.TextOnly})
	after, _ := r.Record.Generation(r.Ctx)
	assert.Equal(t, generation, after)
	audited := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Task: api.DefinitionsChain}))
	assert.Contains(t, string(jsonx.Must(audited)), "+# Theirs.")

	applyText(r, "agents: {b: {}}", nil)
	_, err = r.RestoreVersion(r.Ctx, "agent", "b", api.Restore{Version: 1, BasedOn: new(2)})
	require.ErrorIs(t, err, contracts.Conflict)
	_, err = r.Apply(r.Ctx, api.Apply{Content: "# Late.\nagents: {b: {}}", BasedOn: new(2)})
	require.ErrorIs(t, err, contracts.Conflict)
	_, err = r.RestoreVersion(r.Ctx, "agent", "b", api.Restore{Version: 1, BasedOn: new(3)})
	require.NoError(t, err)

	var listed [][]any
	versions := versionsOf(r, "agent", "b")
	for _, d := range versions {
		listed = append(listed, []any{d.Revision, d.Version, d.Restored, d.TextOnly, d.Source})
		assert.NotContains(t, d.Source+d.Difference, "Acme")
	}
	assert.Equal(t, [][]any{{4, 1, true, false, second}, {3, 2, false, false, "agents: {b: {}}"}, {2, 1, false, true, second}, {1, 1, false, false, first}}, listed)
	assert.Contains(t, versions[2].Difference, "-# Ours.\n+# Theirs.\n")
}

func TestTheFilesCommentsAreKeptAndYieldToLaterOnes(t *testing.T) {
	r := testreplica.Start(t, "allow_apply: true\n# The rules.\npolicies:\n  - action: allow  # for now\n", scripted.AsTold)
	const own = "# The rules.\npolicies:\n  - action: allow  # for now\n"
	assert.Equal(t, own, versionsOf(r, "policy", "policies")[0].Source)

	t.Log("what an earlier release stored has a generated text, until the file gives its own")
	r.Edit(`UPDATE applications SET doc = '{"kind":"policy","name":"policies","version":1,"owner":"file"}' WHERE kind = 'policy'`)
	old := versionsOf(r, "policy", "policies")[0]
	assert.Equal(t, []any{true, "policies:\n  - action: allow\n"}, []any{old.Generated, old.Source})
	r = r.Restart()
	require.Len(t, versionsOf(r, "policy", "policies"), 1)
	assert.Equal(t, own, versionsOf(r, "policy", "policies")[0].Source)

	applyText(r, own+"  # and later\n", nil)
	latest := versionsOf(r.Restart(), "policy", "policies")[0]
	assert.Equal(t, []any{2, "file", own + "  # and later\n"}, []any{latest.Revision, latest.Owner, latest.Source})
}

func TestNoSourceHasATriggersSecret(t *testing.T) {
	r := testreplica.Start(t, "agents: {a: {}}", scripted.AsTold)
	const secret = "hunter2hunter2hunter2"
	for written, kept := range map[string]string{
		secret: "# From GitHub.", `"` + secret + `"`: "# From GitHub.", "${HOOK}": "secret: ${HOOK}", "${OTHER:-" + secret + "}": "# From GitHub.",
		`"\x68unter2hunter2hunter2"`: "stored:secret_", ">-\n        " + secret: "stored:secret_",
	} {
		applyText(r, "triggers:\n  # From GitHub.\n  hook:\n    agent: a  # signed with "+secret+"\n    input: Hi\n    webhook:\n      verify: github\n"+
			"      # secret: hunter2-of-last-year\n      secret: "+written+"\n", map[string]string{"HOOK": secret})
		latest := versionsOf(r, "trigger", "hook")[0]
		assert.Contains(t, latest.Source, kept, written)
		assert.Equal(t, 1, applyText(r, latest.Source, map[string]string{"HOOK": secret}).Version, "the source means the same: %s", latest.Source)
	}
	assert.NotContains(t, string(jsonx.Must(versionsOf(r, "trigger", "hook")))+
		string(jsonx.Must(testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Task: api.DefinitionsChain})))), "unter2")
}

func TestNoSourceHasTheSecretOfATriggerThatIsOutOfUse(t *testing.T) {
	r := testreplica.Start(t, "", scripted.AsTold)
	applyText(r, "agents:\n  b: {}  # Ours.\n# triggers:\n#   hook:\n#     webhook: {verify: github, secret: \"my hunter2\"}\n", nil)
	source := versionsOf(r, "agent", "b")[0].Source
	assert.Contains(t, source, "# Ours.")
	assert.NotContains(t, source, "hunter2")
}
