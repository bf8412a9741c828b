package query

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// LapsedVoters names, for each of a task's requests, the people whose approvals no longer count.
func (s *Service) LapsedVoters(ctx context.Context, task string) (map[string][]string, error) {
	requests, err := s.record.RequestsOf(ctx, task)
	later, lapsed := map[string][]api.Request{}, map[string][]string{}
	for _, request := range slices.Backward(requests) {
		for _, vote := range request.Votes {
			if hasLapsed(vote, request, later[request.Call]) {
				lapsed[request.ID] = append(lapsed[request.ID], vote.By)
			}
		}
		later[request.Call] = slices.Insert(later[request.Call], 0, request)
	}
	return lapsed, err
}

// hasLapsed reports whether an approval no longer counts: the arguments or the facts have changed, or policy wants other people's.
func hasLapsed(vote api.Vote, on api.Request, later []api.Request) bool {
	if vote.Decision != api.Approve {
		return false
	}
	for _, next := range later {
		switch {
		case next.Status == api.Edited || next.Replaces >= on.ID && len(next.Changes) > 0:
			return true
		case next.Replaces != on.ID || next.Kind != on.Kind:
		case slices.ContainsFunc(next.Votes, func(kept api.Vote) bool { return kept.By == vote.By && kept.Time.Equal(vote.Time) }):
			on = next // it was carried over, and may lapse there
		default:
			return true
		}
	}
	return on.Status == api.Edited
}
