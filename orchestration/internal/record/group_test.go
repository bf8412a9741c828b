package record

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/definition"
)

func TestTransactionsThatShareASyncStandAndFallAlone(t *testing.T) {
	store, err := Open(t.Context(), "sqlite:"+t.TempDir()+"/record.db")
	require.NoError(t, err)
	defer store.Close()
	atOnce(400, func(n int) {
		name, committed := fmt.Sprint("gate", n), false
		func() {
			defer func() { _ = recover() }()
			committed = nil == store.transact(t.Context(), func(tx *txn) error {
				switch tx.exec("INSERT INTO gates (name) VALUES ($1)", name); n % 40 {
				case 1:
					return errors.New("refused")
				case 2:
					panic("broken")
				case 3:
					tx.exec("ROLLBACK") // as SQLite does by itself when the disk is full
				}
				return nil
			})
		}()
		// Another connection reads it, so it is there only once committed.
		stored, err := all(t.Context(), store.Reader, column[string], "SELECT name FROM gates WHERE name = $1", name)
		assert.NoError(t, err)
		assert.Equal(t, committed, len(stored) == 1, name)
		assert.False(t, committed && n%40 >= 1 && n%40 <= 3, name)
	})
	_, err = store.Announce(t.Context(), "replica", true)
	assert.NoError(t, err)
}

func TestNoTransactionSeesAVersionBeforeItIsDurable(t *testing.T) {
	store, err := Open(t.Context(), "sqlite:"+t.TempDir()+"/record.db")
	require.NoError(t, err)
	defer store.Close()
	versions := func(r Reader) int {
		count, err := one(t.Context(), r, "count", column[int], "SELECT count(*) FROM definitions")
		assert.NoError(t, err)
		return count
	}
	atOnce(50, func(n int) {
		assert.NoError(t, store.transact(t.Context(), func(tx *txn) error {
			assert.Equal(t, versions(store.Reader), versions(tx.Reader))
			_, err := tx.storeVersion(definition.KindPolicy, "policies", n)
			return err
		}))
	})
}
