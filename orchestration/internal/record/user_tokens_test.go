package record

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
)

func TestAnExpiredTokenLeavesNothingOfItsUser(t *testing.T) {
	ctx := t.Context()
	store := must(Open(ctx, "sqlite:"+filepath.Join(t.TempDir(), "callyard.db")))
	defer store.Close()
	require.NoError(t, store.StoreUserToken(ctx, "new", "", "ada", "her context", Now().Add(time.Hour)))
	require.NoError(t, store.StoreUserToken(ctx, "old", "", "ben", "his context", Now().Add(-time.Second)))
	require.NoError(t, store.DropExpiredUserTokens(ctx))
	_, err := store.UserToken(ctx, "old")
	assert.ErrorIs(t, err, contracts.NotFound)
	_, err = store.UserToken(ctx, "new")
	assert.NoError(t, err)
}
