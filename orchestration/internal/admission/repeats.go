package admission

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
)

// catchRepeats asks for approval of a call that may repeat an effect. The call id
// guards against a repeat by Callyard, but a model can ask again under a new one.
func catchRepeats(j *judgement) (last bool) {
	if j.Answers != 0 && j.Call.Effect != contracts.Read && j.goesToWorkers() {
		j.Call.Repeats = whyRepeat(j)
	}
	return false
}

func whyRepeat(j *judgement) string {
	// Within one run of a playbook, a repeat is its author's intent.
	sameRun := func(other call.Call) bool { return j.Call.Step != "" && other.Run() == j.Call.Run() }
	for _, other := range j.known.Open().Calls {
		if other.Tool == j.Call.Tool && other.State == call.Unknown && !sameRun(other) {
			return "An earlier call to this tool may have taken effect, and is not settled yet."
		}
		if other.State == call.Accepted && other.Identity() == j.Call.Identity() && !sameRun(other) {
			return "An identical call has been accepted, and has not finished yet."
		}
	}
	for _, other := range j.known.IdenticalCalls(j.Call, j.Answers) {
		if other.RanOrMayRun() && other.Purpose == "" && !sameRun(other) {
			return "The model has already made an identical call since the user's last message."
		}
	}
	return ""
}
