package console

import "callyard.dev/callyard/contracts/api"

// stateOf names the state of a call by what its task waits for. A page may hold too few events to tell.
func stateOf(wait api.Wait) string {
	switch wait.Kind {
	case api.WaitWorker:
		return "queued"
	case api.WaitResult, api.WaitSteps:
		return "running"
	case api.WaitClient:
		return "with_client"
	case api.WaitFacts:
		return "looking_up"
	case api.WaitCallback:
		return "accepted"
	case api.WaitVerify:
		return "verifying"
	case api.WaitPause:
		return "paused"
	case api.WaitLock, api.WaitTotal:
		return "held"
	case api.WaitRetry:
		return "retrying"
	case api.WaitReminder:
		return "scheduled"
	case api.WaitKind(api.KindOutcome):
		return "outcome_unknown"
	}
	return "waiting"
}
