package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/authoring"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// ObjectID is the agent, policy, total, playbook or trigger that a route is about.
type ObjectID struct {
	Kind definition.Kind `path:"kind" enum:"agent,policy,playbook,total,trigger"`
	Name string          `path:"name" doc:"The policies are one object, named policies."`
}

// restore is api.Restore for a version that is written as 2.0, which JSON Schema counts as an integer.
type restore struct {
	Version wholeNumber `json:"version" minimum:"1" maximum:"2147483647"`
	DryRun  bool        `json:"dry_run,omitempty" doc:"Check, and store nothing."`
	BasedOn *int        `json:"based_on,omitempty" minimum:"0" maximum:"2147483647" doc:"Refuse the change unless this is still the latest revision."`
}

type wholeNumber float64

func (wholeNumber) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeInteger} }

type definitions = api.List[api.Definition]

func listOf[T any](items []T, err error) (api.List[T], error) {
	return api.List[T]{Items: append([]T{}, items...)}, err
}

// Changing a playbook is the least that these routes need. The applier asks for more where more is changed.
func (s *server) definitionRoutes() {
	applier := s.Definitions
	route(s, access.EditPlaybooks, huma.Operation{OperationID: "apply", Method: http.MethodPost, Path: "/v1/definitions",
		Summary: "Store a file's agents, policies, totals, playbooks and triggers as new versions"},
		func(ctx context.Context, in *struct{ Body api.Apply }) (api.Applied, error) {
			return applier.Apply(ctx, callerOf(ctx).Principal, in.Body)
		})
	route(s, access.ReadDefinitions, huma.Operation{OperationID: "list-definitions", Method: http.MethodGet, Path: "/v1/definitions",
		Summary: "List the agents, policies, totals, playbooks and triggers in force"},
		func(ctx context.Context, _ *struct{}) (definitions, error) {
			return listOf(s.Query.Applied(ctx))
		})
	route(s, access.ReadDefinitions, huma.Operation{OperationID: "list-versions", Method: http.MethodGet, Path: "/v1/definitions/{kind}/{name}",
		Summary: "List who applied which version, newest first, with each one's source and difference"},
		func(ctx context.Context, in *ObjectID) (definitions, error) {
			return listOf(s.Query.History(ctx, in.Kind, in.Name))
		})
	route(s, access.EditPlaybooks, huma.Operation{OperationID: "restore-version", Method: http.MethodPost, Path: "/v1/definitions/{kind}/{name}/restore",
		Summary: "Put an earlier version in force again"},
		func(ctx context.Context, in *struct {
			ObjectID
			Body restore
		}) (api.Applied, error) {
			ref := definition.Ref{Kind: in.Kind, Name: in.Name, Version: int(in.Body.Version)}
			applier := applier
			applier.BasedOn = in.Body.BasedOn
			return applier.Restore(ctx, callerOf(ctx).Principal, ref, in.Body.DryRun)
		})
	route(s, access.EditPlaybooks, huma.Operation{OperationID: "remove-definition", Method: http.MethodDelete, Path: "/v1/definitions/{kind}/{name}",
		Summary: "Take an applied object out of force"},
		func(ctx context.Context, in *struct {
			ObjectID
			DryRun bool `query:"dry_run" doc:"Check, and store nothing."`
		}) (api.Applied, error) {
			return applier.Remove(ctx, callerOf(ctx).Principal, definition.Object{Kind: in.Kind, Name: in.Name}, in.DryRun)
		})
	route(s, access.EditPlaybooks, huma.Operation{OperationID: "try-playbook", Method: http.MethodPost, Path: "/v1/playbook-trials",
		Summary: "Go through a playbook's draft with results that the caller gives. No tool runs, and nothing is stored"},
		func(ctx context.Context, in *struct{ Body api.NewTrial }) (api.Trial, error) {
			return authoring.Try(ctx, applier, callerOf(ctx).Principal, in.Body)
		})
	route(s, access.ReadDefinitions, huma.Operation{OperationID: "list-warnings", Method: http.MethodGet, Path: "/v1/warnings",
		Summary: "List what is amiss with the definitions in force"},
		func(ctx context.Context, _ *struct{}) (api.List[api.Warning], error) {
			return listOf(applier.Warnings(ctx))
		})
}
