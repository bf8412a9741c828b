package task

import (
	"crypto/sha256"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/state"
)

// sandbox returns the one that the caller has by a name, or none for "".
// Its id is a digest, so nobody can name another's, and a worker may use it in a path or a query.
func (s *Service) sandbox(caller Caller, task state.Task, name string) (state.Sandbox, error) {
	switch {
	case name == "":
		return state.Sandbox{}, nil
	case caller.Reach(access.Evaluate) == access.None || caller.Reach(access.Submit) == access.None:
		return state.Sandbox{}, contracts.Errorf(contracts.Forbidden, "a sandbox takes the roles evaluator and submitter, and %s does not have both", caller.Name)
	case len(s.sandboxTools) == 0:
		return state.Sandbox{}, contracts.Errorf(contracts.Forbidden, "no tool may run in a sandbox, since the orchestrator's file lists none under sandbox")
	}
	digest := sha256.Sum256(jsonx.Must([]string{task.Tenant, task.Submitter, name}))
	return state.Sandbox{ID: fmt.Sprintf("sandbox_%x", digest[:16]), Tools: s.sandboxTools}, nil
}

// inSandbox returns the evaluation that a call with no model is, or nil for a real one.
func (s *Service) inSandbox(caller Caller, task state.Task, in api.NewCall) (*state.Evaluation, error) {
	sandbox, err := s.sandbox(caller, task, in.Sandbox)
	switch {
	case in.Sandbox == "" || err != nil:
		return nil, err
	case !glob.Any(sandbox.Tools, in.Tool):
		return nil, contracts.Errorf(contracts.Forbidden, "the orchestrator's file does not list %q under sandbox", in.Tool)
	}
	return &state.Evaluation{Sandbox: sandbox, Granted: caller.Tools}, nil
}
