package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/connection"
)

// AccountID is the user's connection that a route is about.
type AccountID struct {
	User string `path:"user" minLength:"1" maxLength:"256"`
	Name string `path:"name" doc:"The connection's name in the orchestrator's file."`
	Tenanted
}

func (id AccountID) account() connection.Account {
	return connection.Account{User: id.User, Name: id.Name}
}

func (s *server) connectionRoutes() {
	const ofAccount = "/v1/users/{user}/connections/{name}"
	route(s, access.Connect, huma.Operation{OperationID: "list-connections", Method: http.MethodGet, Path: "/v1/connections",
		Summary: "List the accounts that users have connected, without their tokens", Metadata: map[string]any{neededRights: []access.Right{access.Audit}}},
		func(ctx context.Context, in *struct {
			Paging
			Tenanted
			User string `query:"user"`
			Name string `query:"name"`
		}) (api.List[api.Connection], error) {
			return s.Connections.List(ctx, callerOf(ctx).Principal, connection.Account{User: in.User, Name: in.Name}, in.page())
		})
	route(s, access.Connect, huma.Operation{OperationID: "store-tokens", Method: http.MethodPut, Path: ofAccount,
		Summary: "Store a user's tokens, and let the calls go on that wait for them"},
		func(ctx context.Context, in *struct {
			AccountID
			Body api.Tokens
		}) (api.Connection, error) {
			return s.Connections.Store(ctx, callerOf(ctx).Principal, in.account(), in.Body)
		})
	route(s, access.Connect, huma.Operation{OperationID: "revoke-connection", Method: http.MethodDelete, Path: ofAccount,
		Summary: "Remove a user's tokens, and have the provider make them void"},
		func(ctx context.Context, in *AccountID) (api.Revocation, error) {
			return s.Connections.Revoke(ctx, callerOf(ctx).Principal, in.account())
		})
	route(s, access.Connect, huma.Operation{OperationID: "create-connection-link", Method: http.MethodPost, Path: ofAccount + "/link",
		Summary: "Get a link at which a user connects an account, ahead of any task", DefaultStatus: http.StatusCreated},
		func(ctx context.Context, in *AccountID) (api.ConnectionLink, error) {
			return s.Connections.Link(ctx, callerOf(ctx).Principal, in.account())
		})
	route(s, access.Connect, huma.Operation{OperationID: "complete-consent", Method: http.MethodPost, Path: "/v1/consents",
		Summary: "Say which user has come to a connection's return_url, and so connect the account"},
		func(ctx context.Context, in *struct{ Body api.Consent }) (api.Connection, error) {
			return s.Connections.Complete(ctx, callerOf(ctx).Principal, in.Body)
		})
	route(s, access.Configure, huma.Operation{OperationID: "list-connection-keys", Method: http.MethodGet, Path: "/v1/connection-keys",
		Summary: "List the keys that encrypt users' tokens, and how much still needs each"},
		func(ctx context.Context, _ *struct{}) (api.List[api.ConnectionKey], error) {
			return listOf(s.Connections.Keys(ctx))
		})
}
