package admission

import (
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
)

// checkConnection refuses a call that could never have its user's token. An evaluation gets none, and plays such a call.
func checkConnection(j *judgement) (last bool) {
	if j.Call.Connection == "" || j.task.Evaluation != nil {
		return false
	}
	refusal := j.barsToken(j.Call.Tool, j.Call.Connection)
	return refusal != nil && j.refuse(refusal)
}

// barsToken goes by the orchestrator's file, since a worker can register its tool with any connection.
func (j *judgement) barsToken(tool, name string) *contracts.Error {
	const notRun = "The call was not run: %s needs the connection %q, "
	switch connection, known := j.known.Connection(name); {
	case !known:
		return contracts.Errorf(contracts.Denied, notRun+"which the orchestrator's file does not have.", tool, name)
	case !connection.Tools.Match(tool):
		return contracts.Errorf(contracts.Denied, notRun+"and is not among that connection's tools in the orchestrator's file.", tool, name)
	case j.task.User == "":
		return contracts.Errorf(contracts.Denied, notRun+"and the task has no user whose account it could use.", tool, name)
	}
	return nil
}

// awaitConnection comes before any approval: the user is there now, and may not be once that has been given.
func awaitConnection(j *judgement) (last bool) { return j.awaitToken(j.Call.Tool, j.Call.Connection) }

// awaitFactConnections has the call itself wait for the accounts that its facts need, so that it holds no lock meanwhile.
func awaitFactConnections(j *judgement, wanted map[string]policy.LookUp) (last bool) {
	return slices.ContainsFunc(slices.Sorted(maps.Keys(wanted)), func(fact string) bool {
		tool, err := j.known.Definitions().Tool(wanted[fact].Tool)
		return err == nil && j.awaitToken(tool.Name, tool.Connection) // any fault is the look-up's to report
	})
}

func (j *judgement) awaitToken(tool, name string) (last bool) {
	if name == "" || j.task.Evaluation != nil || j.barsToken(tool, name) != nil || j.known.HasToken(name) {
		return false
	}
	connection, _ := j.known.Connection(name)
	j.verdict.Connect = call.Connect{Name: name, Expires: connection.Expires}
	return true
}
