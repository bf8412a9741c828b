package task

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// DecideSeveral votes on each request by itself, so one that is refused does not hold up the rest.
// What a request asks never changes, so a vote is for the arguments that were shown under its id.
func (s *Service) DecideSeveral(ctx context.Context, by access.Principal, in api.Decisions) (results []api.Decided, _ error) {
	switch {
	case in.Decision != api.Approve && in.Decision != api.Reject:
		return nil, contracts.Errorf(contracts.Invalid, "several requests can only be approved or rejected together")
	case len(in.Requests) == 0 || len(in.Requests) > api.MaxDecidedAtOnce:
		return nil, contracts.Errorf(contracts.Invalid, "choose from 1 to %d requests, not %d", api.MaxDecidedAtOnce, len(in.Requests))
	}
	for i, id := range in.Requests {
		if slices.Index(in.Requests, id) < i {
			continue
		}
		result := api.Decided{Request: id}
		request, err := s.query.RequestFor(ctx, by, id)
		if err == nil && request.Kind != api.KindApproval && request.Kind != api.KindConfirmation {
			err = contracts.Errorf(contracts.Invalid, "only approvals and confirmations are decided together, and this is of the kind %s", request.Kind)
		}
		if err == nil {
			request, err = s.Decide(ctx, by, id, api.Decision{Decision: in.Decision, Comment: in.Comment})
		}
		switch refusal, refused := errors.AsType[*contracts.Error](err); {
		case err == nil:
			result.Status = request.Status
		case refused:
			result.Error = refusal
		default:
			slog.ErrorContext(ctx, "one of several decisions failed", "request", id, "error", err)
			result.Error = contracts.Errorf(contracts.Unavailable, "the vote may not have been recorded; it is safe to send it again")
		}
		results = append(results, result)
	}
	return results, nil
}
