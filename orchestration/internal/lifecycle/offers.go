package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// These ask the rules without changing anything, so that nobody is offered what would be refused.

var decisions = map[api.RequestKind][]api.Decision{
	api.KindApproval:     {{Decision: api.Approve}, {Decision: api.Reject}},
	api.KindConfirmation: {{Decision: api.Approve}, {Decision: api.Reject}},
	api.KindConnection:   {{Decision: api.Reject}},
	api.KindQuestion:     {{Decision: api.GiveAnswer, Answer: "any"}},
	api.KindHandoff:      {{Decision: api.GiveAnswer, Answer: "any"}, {Decision: api.Close}},
	api.KindOutcome:      {{Decision: api.SettleSucceeded}, {Decision: api.SettleFailed}, {Decision: api.SettleRetry}},
}

// Refusals says why, for each decision on an open request that a principal could not make now.
func Refusals(by access.Principal, request api.Request, task state.Task, subject call.Call, now time.Time) map[api.Choice]error {
	refusals := map[api.Choice]error{}
	for _, decision := range decisions[request.Kind] {
		_, _, untimely := call.Step(subject, call.Decide(decision), now)
		if err := cmp.Or(MayDecide(by, request, task), untimely, checkFirstVote(by, request, decision.Decision)); err != nil {
			refusals[decision.Decision] = err
		}
	}
	return refusals
}

// HasVoted reports whether a request holds a vote of the principal.
func HasVoted(by access.Principal, request api.Request) bool {
	return slices.ContainsFunc(request.Votes, func(vote api.Vote) bool { return by.MayBe(vote.By) })
}

// CanCancel reports whether a [Cancel] would stop anything, given a task's open calls.
func CanCancel(task state.Task, open []call.Call) bool {
	return !task.Turn.Status.Ended() || slices.ContainsFunc(open, func(c call.Call) bool { return !c.Cancelled })
}
