package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

func (s *server) userTokenRoutes() {
	route(s, access.Submit, huma.Operation{OperationID: "create-user-token", Method: http.MethodPost, Path: "/v1/user-tokens",
		Summary: "Mint a short-lived token for one end user's chats with one agent", DefaultStatus: http.StatusCreated}, s.createUserToken)
	route(s, access.ListTokens, huma.Operation{OperationID: "list-user-tokens", Method: http.MethodGet, Path: "/v1/user-tokens",
		Summary: "List who has minted a token for which end user, newest first"},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			User string `query:"user"`
		}) (api.List[api.MintedToken], error) {
			return s.Query.UserTokens(ctx, callerOf(ctx).Principal, in.User, in.page())
		})
	route(s, access.RevokeTokens, huma.Operation{OperationID: "revoke-user-token", Method: http.MethodDelete, Path: "/v1/user-tokens/{id}",
		Summary: "End one token of an end user, on every replica"},
		func(ctx context.Context, in *struct {
			ID string `path:"id"`
		}) (api.MintedToken, error) {
			return s.Tasks.RevokeUserToken(ctx, callerOf(ctx).Principal, in.ID)
		})
}

func (s *server) createUserToken(ctx context.Context, in *struct {
	Authorization string `header:"Authorization" hidden:"true"`
	Body          api.NewUserToken
}) (api.UserToken, error) {
	by, user, err := s.Tasks.EndUserFor(ctx, callerOf(ctx).Principal, in.Body)
	if err != nil {
		return api.UserToken{}, err
	}
	return s.Auth.MintUserToken(ctx, by, in.Authorization, user, time.Duration(in.Body.ExpiresIn)*time.Second)
}
