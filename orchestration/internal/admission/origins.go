package admission

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/policy"
)

// traceOrigins finds out where the arguments came from, if a rule asks. The call then keeps that until it is edited.
func traceOrigins(j *judgement) (last bool) {
	if !j.rules.AsksOrigins(j.Call.Tool, j.subject.Agent) {
		return false
	}
	if j.Call.Origins == nil {
		j.Call.Origins, j.err = j.known.Origins(j.Call)
		j.verdict.Origins = j.Call.Origins
	}
	j.subject.Origins = origin.Expand(j.Call.Origins, j.Call.Arguments, origin.Model)
	return false
}

// ungrounded quotes no value, which may be sensitive.
func ungrounded(verdict policy.Verdict) *contracts.Error {
	return contracts.Errorf(contracts.InvalidArguments,
		"The call was not run. %s Ask the user, or look it up with a tool, and then give it exactly as it is written there. Do not guess.", verdict.Reason)
}
