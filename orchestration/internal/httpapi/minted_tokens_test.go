package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestOneTokenIsRevokedAndAllAreOnRecord(t *testing.T) {
	r := testreplica.Start(t, withKeys, scripted.AsTold)
	order := api.NewUserToken{User: "ada", Agent: "a", Context: []byte(`{"plan":"gold"}`)}
	leaked, err := r.As("submitter").CreateUserToken(r.Ctx, order)
	require.NoError(t, err)
	other := mint(r, "submitter", order)
	mint(r, "rival", api.NewUserToken{User: "ben", Agent: "a"})
	listed := func(key, user string) []api.MintedToken { return testreplica.All(r, r.As(key).UserTokens(r.Ctx, user)) }
	assert.Equal(t, []int{3, 2, 2, 0}, []int{len(listed("auditor", "")), len(listed("auditor", "ada")), len(listed("submitter", "")), len(listed("rival", "ada"))})

	_, err = r.As("rival").RevokeUserToken(r.Ctx, leaked.ID)
	assert.ErrorIs(t, err, contracts.NotFound)
	_, err = r.RevokeUserToken(r.Ctx, leaked.Token)
	require.ErrorContains(t, err, "name it by its id")
	assert.NotContains(t, err.Error(), leaked.Token)
	inChat(r, r.As(leaked.Token), http.StatusOK, "GET /v1/tasks", "")

	for _, key := range []string{"submitter", "root"} {
		revoked, err := r.As(key).RevokeUserToken(r.Ctx, leaked.ID)
		require.NoError(t, err)
		assert.Equal(t, api.MintedToken{
			ID: leaked.ID, User: "ada", Agent: "a", Status: api.KeyRevoked, MintedBy: "submitter", MintedAt: revoked.MintedAt,
			ExpiresAt: leaked.ExpiresAt, RevokedBy: "submitter", RevokedAt: revoked.RevokedAt,
		}, revoked)
	}
	inChat(r, r.As(leaked.Token), http.StatusUnauthorized, "GET /v1/tasks", "")
	inChat(r, other, http.StatusOK, "GET /v1/tasks", "")

	exported, err := r.ExportUserTokens(r.Ctx, "ada")
	require.NoError(t, err)
	assert.Equal(t, listed("auditor", "ada"), exported)
	_, err = r.EraseUser(r.Ctx, "ada")
	require.NoError(t, err)
	assert.Len(t, listed("auditor", ""), 1)
}
