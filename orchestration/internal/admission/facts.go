package admission

import "callyard.dev/callyard/orchestration/internal/call"

// gatherFacts has the facts looked up, unless the call has fresh ones. It takes the locks first, so that
// no other call under them changes what has been read before this one starts.
func gatherFacts(j *judgement) (last bool) {
	wanted, err := j.rules.Facts(j.subject)
	switch {
	case err != nil:
		return j.deny(err)
	case wanted == nil:
		return false
	}
	switch hasThem := j.Call.HasFacts(wanted) && factsWillDo(j); {
	case !hasThem && awaitFactConnections(j, wanted), awaitTurn(j):
		return true
	case hasThem:
		return false
	}
	j.verdict.LookUps = wanted
	return true
}

func factsWillDo(j *judgement) bool {
	switch {
	case j.Call.Unsettled():
		return true // its own first attempt may have changed them
	case j.Call.State == call.Queued && !j.starting:
		return true // it is asked again when a worker comes
	}
	return j.Call.FactsAreFresh(j.known.Now())
}

// requireFacts leaves a call without a judgement if it lacks a fact.
func requireFacts(j *judgement) (last bool) {
	wanted, err := j.rules.Facts(j.subject)
	if err != nil {
		return j.deny(err)
	}
	return !j.Call.HasFacts(wanted)
}
