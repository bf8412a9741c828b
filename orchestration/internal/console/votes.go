package console

import (
	"cmp"
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// callVote is a vote as a timeline shows it.
type callVote struct {
	*api.DecisionMade
	Lapsed bool
}

var verbs = map[api.Choice]string{
	api.Approve: "Approved", api.Reject: "Rejected", api.Close: "Closed",
	api.SettleSucceeded: "Settled as succeeded", api.SettleFailed: "Settled as failed", api.SettleRetry: "Retry ordered",
}

func verb(choice api.Choice) string { return cmp.Or(verbs[choice], "Answered") }

// via says where a vote was made, unless that was in the console or the API.
func via(way string) string {
	if way == access.ViaSlack {
		return " in Slack"
	}
	return ""
}

// markLapsedVotes goes by the task's requests, since no event says whether a vote was carried over to the next one.
func (c *console) markLapsedVotes(ctx context.Context, task string, entries []*entry) error {
	calls := callsIn(entries, func(call *callView) bool { return call.askedAgain })
	if len(calls) == 0 {
		return nil
	}
	lapsed, err := c.Query.LapsedVoters(ctx, task)
	for _, call := range calls {
		for i, vote := range call.Votes {
			call.Votes[i].Lapsed = slices.Contains(lapsed[vote.Request], vote.By)
		}
	}
	return err
}
