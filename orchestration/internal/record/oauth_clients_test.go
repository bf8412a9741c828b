package record

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func theFirstOAuthClientIsKept(f fixture) {
	ctx := f.Context()
	var kept [4]OAuthClient
	atOnce(len(kept), func(i int) {
		kept[i] = must(f.AddOAuthClient(ctx, OAuthClient{Purpose: "notes", ID: fmt.Sprint("client-", i), Secret: Sealed{Key: "old", Text: "a"}}))
	})
	first := kept[0]
	assert.Equal(f, [4]OAuthClient{first, first, first, first}, kept)

	first.Secret = Sealed{Key: "new", Text: "b"}
	require.NoError(f, f.ResealOAuthClient(ctx, first))
	require.NoError(f, f.DropOAuthClient(ctx, OAuthClient{Purpose: "notes", ID: "an earlier one"}))
	assert.Equal(f, []OAuthClient{first}, must(f.OAuthClientsSealedWith(ctx, "new")))
	assert.Len(f, must(f.KeyUses(ctx)), 1)

	require.NoError(f, f.DropOAuthClient(ctx, first))
	assert.Zero(f, must(f.OAuthClient(ctx, "notes")))
}
