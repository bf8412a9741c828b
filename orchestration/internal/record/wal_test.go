package record

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/state"
)

func TestAnErasureOutlastsAReaderAndARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record.db")
	store := must(Open(t.Context(), "sqlite:"+path))
	id := fixture{t, store, ""}.create(state.Task{User: "PRIVATE"}, nothing)
	outside := must(sql.Open("sqlite", path))
	defer outside.Close()
	reading := must(outside.Begin())
	require.NoError(t, reading.QueryRow("SELECT count(*) FROM tasks").Scan(new(int)))
	assert.False(t, must(store.OverwriteErased(t.Context())), "nothing has been erased")

	require.NoError(t, store.Update(t.Context(), id, writing(func(d *draft) { d.changes.Erase, d.changes.Task.User = true, "" })))
	atOnce(40, func(n int) {
		if n%10 == 0 {
			assert.True(t, must(store.OverwriteErased(t.Context())))
		}
		assert.NoError(t, store.ForgetReplica(t.Context(), "any"), "writes go on")
	})
	require.NoError(t, store.Close())
	store = must(Open(t.Context(), "sqlite:"+path))
	defer store.Close()
	assert.True(t, must(store.OverwriteErased(t.Context())))
	onDisk := func() bool {
		return strings.Contains(string(must(os.ReadFile(path)))+string(must(os.ReadFile(path+"-wal"))), "PRIVATE")
	}
	assert.True(t, onDisk())

	require.NoError(t, reading.Rollback())
	assert.False(t, must(store.OverwriteErased(t.Context())))
	assert.False(t, onDisk())
}
