package e2e

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestSignedCheckpointsTellAnErasureFromADeletion(t *testing.T) {
	w := newWorld(t, "", scripted.AsTold)
	pair := filepath.Join(t.TempDir(), "audit")
	w.cli("audit", "keygen", pair)
	w.configure(`
models: {default: {base_url: MODEL, model: scripted}}
agents: {a: {instructions: Help.}}
auth: {keys: [{name: root, key: root, roles: [admin]}]}
audit: {signing_key_file: "` + pair + `.key", checkpoint_every: 1s}`)
	w.boot()
	w.Key, w.env = "root", []string{"CALLYARD_KEY=root"}
	created := strings.Fields(w.cli("keys", "create", "dana", "--role", "auditor", "--expires", "1h"))
	verify := []string{"--server", w.API, "--key", created[len(created)-1], "audit", "verify", "--public-key", pair + ".pub"}
	erased := w.submitFor("ada", "hello")
	deleted := w.submit("hello")
	w.output(erased)
	w.output(deleted)
	w.eventually(func() bool {
		_, output := w.finish("callyard", verify...)
		return strings.Contains(output, "2 tasks: 0 with changes")
	})
	logged := w.logged(w.Process, `signed a checkpoint.*?(\d+:[0-9a-f]{64})`)

	w.cli("erase", "--user", "ada")
	code, output := w.finish("callyard", append(verify, "--checkpoint", logged)...)
	assert.Zero(t, code, output)

	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: w.data + "/callyard.db", RawQuery: "_pragma=busy_timeout(10000)"}).String())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("DELETE FROM tasks WHERE id = ?", deleted)
	require.NoError(t, err)
	code, output = w.finish("callyard", verify...)
	assert.Equal(t, 1, code)
	assert.Contains(t, output, deleted+": was deleted, and not by retention")
	assert.NotContains(t, output, erased)
}
