package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

// RequestID is the request that a route is about.
type RequestID struct {
	ID string `path:"id"`
}

func (s *server) requestRoutes() {
	route(s, access.ReadRequests, huma.Operation{OperationID: "list-requests", Method: http.MethodGet, Path: "/v1/requests",
		Summary: "List what waits for a person, oldest first", Metadata: orEvaluator}, s.listRequests)
	route(s, access.ReadRequests, huma.Operation{OperationID: "get-request", Method: http.MethodGet, Path: "/v1/requests/{id}",
		Summary: "Get a request", Metadata: orEvaluator}, s.getRequest)
	route(s, access.Decide, huma.Operation{OperationID: "decide-request", Method: http.MethodPost, Path: "/v1/requests/{id}",
		Summary: "Approve, reject, answer or settle", MaxBodyBytes: contracts.MaxResultBytes,
		Metadata: map[string]any{neededRights: []access.Right{access.Answer, access.Evaluate}}}, s.decide)
	route(s, access.Decide, huma.Operation{OperationID: "decide-requests", Method: http.MethodPost, Path: "/v1/decisions",
		Summary: "Approve or reject several requests", Metadata: map[string]any{neededRights: []access.Right{access.Answer}}}, s.decideSeveral)
}

func (s *server) listRequests(ctx context.Context, in *struct {
	Paging
	Tenanted
	Status string `query:"status" default:"open" enum:"open,approved,rejected,answered,connected,closed,edited,expired,settled,withdrawn,all"`
	Kind   string `query:"kind" enum:"approval,confirmation,question,handoff,outcome,connection"`
	Task   string `query:"task"`
	Tool   string `query:"tool"`
	Agent  string `query:"agent" doc:"The agent on whose behalf the call is made."`
}) (api.List[api.Request], error) {
	if err := s.checkTaskOfEndUser(ctx, in.Task); err != nil {
		return api.List[api.Request]{}, err
	}
	filter := query.RequestFilter{Status: in.Status, Kind: in.Kind, Task: in.Task, Tool: in.Tool, Agent: in.Agent, Submitters: callerOf(ctx).onlySubmitters()}
	if in.Status == "all" {
		filter.Status = ""
	}
	// An evaluator has no inbox, and reaches requests through their task.
	if err := callerOf(ctx).Needs(access.ReadRequests); err != nil && s.reachable(ctx, in.Task) != nil {
		return api.List[api.Request]{}, err
	}
	return s.Query.Requests(ctx, filter, in.page())
}

func (s *server) getRequest(ctx context.Context, in *RequestID) (api.Request, error) {
	request, err := s.Query.RequestFor(ctx, callerOf(ctx).Principal, in.ID)
	if err == nil {
		request, err = s.Query.Explained(ctx, callerOf(ctx).Principal, request)
	}
	if err != nil {
		return request, err
	}
	for i, o := range request.Origins {
		request.Origins[i].Link = s.Links.Origin(request.Task, o)
	}
	about, err := s.Query.ContextOf(ctx, request, callerOf(ctx).Principal)
	request.Refused = about.Refusals
	return request, err
}

func (s *server) decide(ctx context.Context, in *struct {
	RequestID
	Body api.Decision
}) (api.Request, error) {
	return s.Tasks.Decide(ctx, callerOf(ctx).Principal, in.ID, in.Body)
}

func (s *server) decideSeveral(ctx context.Context, in *struct{ Body api.Decisions }) (api.List[api.Decided], error) {
	results, err := s.Tasks.DecideSeveral(ctx, callerOf(ctx).Principal, in.Body)
	return api.List[api.Decided]{Items: results}, err
}
