package admission

import "callyard.dev/callyard/orchestration/internal/call"

// waivePolicy lets the call of an evaluation that ignores policy go on, whatever the rules have said. Their judgement stays on the record.
func waivePolicy(j *judgement) {
	if j.verdict.Judgement == nil {
		return
	}
	j.verdict.Refusal, j.verdict.Changes = nil, nil
	j.verdict.Consent = call.Consent{Approve: j.Call.Repeats != "", Reason: j.Call.Repeats} // no rule asks for this
	_ = previewDryRun(j) || seekConsent(j) || awaitResume(j)
}
