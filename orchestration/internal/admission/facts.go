package admission

import (
	"encoding/json"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
)

// gatherFacts has the facts looked up, unless the call has fresh ones. It takes the locks first, so that
// no other call under them changes what has been read before this one starts.
// Where one fact needs another, the call comes here again for each step.
func gatherFacts(j *judgement) (last bool) {
	facts, err := j.gather(factsWillDo(j))
	lacksSome := len(facts.Wanted) > 0
	switch {
	case (lacksSome || err != nil) && denyByKnownFacts(j):
		return true
	case err != nil:
		return j.deny(err)
	case facts.Known == nil:
		return false
	case lacksSome && !j.Call.HasJustLookedUp(j.known.Now()):
		facts, _ = j.gather(false) // or the old ones would pass for as fresh as the new. With fewer facts there is no new fault
	}
	if lacksSome && awaitFactConnections(j, facts.Wanted) || awaitTurn(j) {
		j.verdict.Facts = nil
		return true
	}
	if lacksSome {
		j.verdict.LookUps = facts.Wanted
	}
	return lacksSome
}

// gather gives the subject and the verdict the facts that can be had with no look-up. With reuse, the results that the call has count.
func (j *judgement) gather(reuse bool) (policy.Gathered, error) {
	found := map[string]call.Fact{}
	facts, err := j.rules.Facts(j.subject, func(name string, lookUp policy.LookUp) (json.RawMessage, bool) {
		isEarlier := lookUp.Tool == policy.EarlierCalls
		switch had := j.Call.ResultOf(name, lookUp); {
		case reuse && had.IsKnown() && (!isEarlier || j.Call.Unsettled()):
			found[name] = had
		case isEarlier:
			var tools []string
			_ = json.Unmarshal(lookUp.Arguments, &tools) // policy has written them
			found[name] = call.Fact{LookUp: lookUp, Result: jsonx.Must(j.known.EarlierCalls(tools))}
		}
		return found[name].Result, found[name].IsKnown()
	})
	for name, value := range facts.Known {
		if !found[name].IsKnown() {
			found[name] = call.Fact{Result: value}
		}
	}
	if facts.Known != nil {
		j.subject.Facts, j.verdict.Facts = facts.Known, found
	}
	return facts, err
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
	facts, err := j.gather(true)
	switch {
	case len(facts.Wanted) == 0 && err == nil:
		return false
	case !denyByKnownFacts(j) && err != nil:
		return j.deny(err)
	}
	return true
}
