package evaluation

import (
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

// cannedWorker is who the record says has run a canned attempt.
const cannedWorker = "evaluation"

// Match returns the index of the first result that fits the call and is unused, or else of the last that fits, or else -1.
func Match(results []api.CannedResult, used []int, subject call.Call) int {
	index, arguments := -1, jsonx.Members(subject.Arguments)
	for i, result := range results {
		if result.Tool != subject.Tool || !jsonx.Includes(arguments, jsonx.Members(result.Arguments)) {
			continue
		}
		if index = i; !slices.Contains(used, i) {
			break
		}
	}
	return index
}

// Attempt gives a call its canned result as a worker would, so retries and unknown outcomes follow as in production.
func Attempt(canned api.CannedResult, subject call.Call) []call.Input {
	claim := contracts.Claim{Call: subject.ID, Attempt: subject.NextAttempt(), Token: cannedWorker}
	finish := call.Finish{Claim: claim, Outcome: contracts.Unknown}
	switch {
	case canned.Fault == api.FaultTimeout:
		finish.Error = contracts.Errorf(contracts.Timeout, "The call timed out after %s.", subject.Timeout.Duration())
	case canned.Fault == api.FaultUnknown:
		finish.Error = contracts.Errorf(contracts.WorkerLost, "The worker stopped answering while it ran the call.")
	case canned.Fault == api.FaultUnavailable:
		finish.Outcome, finish.Error = contracts.NoEffect, contracts.Errorf(contracts.ToolError, "The tool is unavailable.")
	case canned.Error != "":
		finish.Outcome, finish.Error = contracts.Failed, &contracts.Error{Code: contracts.ToolError, Message: canned.Error}
	default:
		finish.Outcome, finish.Result = contracts.Succeeded, canned.Result
	}
	return []call.Input{call.Start{Claim: claim, Worker: cannedWorker}, finish}
}

// MayReallyRun asks the grant again, since a glob that it matches, as crm_? does crm_*, may cover tools that it does not.
func MayReallyRun(e state.Evaluation, subject call.Call) bool {
	return !e.IgnorePolicy && runsUnder(e.Run, e, subject)
}

// SandboxOf returns the id of the sandbox in which a call runs, or "" if its tool has none.
func SandboxOf(e state.Evaluation, subject call.Call) string {
	if !runsUnder(e.Sandbox.Tools, e, subject) {
		return ""
	}
	return e.Sandbox.ID
}

// runsUnder leaves out a call that needs a user's token, since an evaluator may name any user.
func runsUnder(patterns []string, e state.Evaluation, subject call.Call) bool {
	isWorkersTool := subject.Kind == ""
	return isWorkersTool && subject.Connection == "" && glob.Any(patterns, subject.Tool) && (e.Granted == nil || glob.Any(e.Granted, subject.Tool))
}

// IsPlayed reports whether a request is for an evaluation's submitter. What became of a real call is for real people to settle.
func IsPlayed(task *state.Task, subject call.Call, kind api.RequestKind) bool {
	ranForReal := slices.ContainsFunc(subject.Attempts, func(a call.Attempt) bool { return a.Token != cannedWorker })
	return task.Evaluation != nil && (kind != api.KindOutcome || !ranForReal)
}
