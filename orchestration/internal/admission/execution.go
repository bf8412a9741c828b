package admission

import (
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
)

func (j *judgement) isPreview() bool { return j.task.DryRun && j.Call.Effect != contracts.Read }

// goesToWorkers is false for a playbook or an agent, each of whose calls is judged in its turn.
func (j *judgement) goesToWorkers() bool {
	return !j.isPreview() && j.Tool.Program == nil && j.Tool.Kind != definition.KindAgent
}

// previewDryRun ends a call that could change something, and says what it would have needed.
func previewDryRun(j *judgement) (last bool) {
	j.verdict.Preview = j.isPreview()
	return j.verdict.Preview
}

// requireWorkers tells the model at once of a tool that nobody serves, if its agent would rather not wait.
func requireWorkers(j *judgement) (last bool) {
	if j.NeedsWorkers && j.goesToWorkers() && !j.Call.IsForClient() && j.task.Evaluation == nil && j.known.Workers(j.Call.Tool) == 0 {
		return j.refuse(contracts.Errorf(contracts.NoWorkers,
			"The call was not run: %s is unavailable, because it has no workers at the moment.", j.Call.Tool))
	}
	return false
}

// awaitTurn holds a call while it is paused, or another has its lock.
func awaitTurn(j *judgement) (last bool) { return awaitResume(j) || awaitLocks(j) }

func awaitResume(j *judgement) (last bool) {
	pause := j.known.Pause(j.Call)
	if pause == nil || j.isPreview() {
		return false
	}
	j.verdict.Hold = call.Hold{Kind: api.WaitPause, Name: pause.ID}
	return true
}

func awaitLocks(j *judgement) (last bool) {
	values, err := j.rules.Locks(j.subject)
	sandbox := j.task.EvaluationOrZero().Sandbox.ID
	switch {
	case err != nil:
		return j.deny(err)
	case j.task.DryRun || !j.task.IsReal() && sandbox == "":
		return false
	case j.Call.Unsettled() && len(j.Call.Locks) > 0:
		values = j.Call.Locks // whatever the rules say now, it must not give these up
	case sandbox != "":
		for i := range values {
			values[i] += " in " + sandbox // it holds up no call that works on other data
		}
	}
	j.Call.Locks, j.verdict.Hold = j.known.JoinLines(j.Call, values)
	j.verdict.Locks = j.Call.Locks
	return j.verdict.Hold.Kind != ""
}
