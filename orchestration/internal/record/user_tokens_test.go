package record

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

func anEndedTokenLeavesOnlyItsTrace(f fixture) {
	ctx := f.Context()
	store := func(token string, lasts time.Duration) api.MintedToken {
		id := must(f.StoreUserToken(ctx, token, api.MintedToken{User: "ada", Tenant: "acme", ExpiresAt: Now().Add(lasts)}, "her context"))
		return must(f.MintedToken(ctx, id))
	}
	statuses := func() (found []api.KeyStatus) {
		for _, token := range must(f.MintedTokens(tenancy.Only(ctx, "acme"), TokenFilter{}, Page{Limit: 10})).Items {
			found = append(found, token.Status)
		}
		return found
	}
	store("new", time.Hour)
	require.NoError(f, f.RevokeUserToken(ctx, store("leaked", time.Hour), "root"))
	require.NoError(f, f.RevokeUserToken(ctx, store("old", -time.Minute), "root"))
	f.edit("INSERT INTO user_tokens (digest, tenant, end_user, expires_at, doc) VALUES ('of an earlier release', 'acme', 'ben', 1, '{}')")
	require.NoError(f, f.EndExpiredUserTokens(ctx))

	for _, ended := range []string{"leaked", "old"} {
		_, err := f.UserToken(ctx, ended)
		assert.ErrorIs(f, err, contracts.NotFound)
	}
	assert.JSONEq(f, `"her context"`, string(must(f.UserToken(ctx, "new"))))
	assert.Equal(f, 1, f.count("user_tokens WHERE doc <> '' OR end_user = 'ben'"))
	assert.Equal(f, []api.KeyStatus{api.KeyExpired, api.KeyRevoked, api.KeyActive}, statuses())
	assert.Equal(f, []string{"acme"}, must(f.TenantsOfUser(ctx, "ada")), "an erasure must find them")

	require.NoError(f, f.DeleteOldUserTokens(ctx, Now().Add(-time.Second)))
	assert.Equal(f, []api.KeyStatus{api.KeyRevoked, api.KeyActive}, statuses())
}
