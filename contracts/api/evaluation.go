package api

import (
	"encoding/json"

	"callyard.dev/callyard/contracts"
)

// Evaluation makes a task a test run. Canned results replace the running of
// tools, and its submitter plays the people. All else is as in production.
type Evaluation struct {
	Results []CannedResult   `json:"results,omitempty" maxItems:"1000" doc:"An attempt takes the first one that fits and is unused, or else the last that fits."`
	Run     []string         `json:"run,omitempty" maxItems:"100" doc:"Globs of the tools that really run when no result fits. A call that needs approval or confirmation never does."`
	Totals  map[string]Value `json:"totals,omitempty" doc:"The number at which each total starts, for any key. The default is 0: an evaluation reads no real total."`

	Sandbox      string `json:"sandbox,omitempty" maxLength:"256" doc:"Any name. The tools under sandbox in the orchestrator's file then really run when no result fits, on the copy of their data that the submitter has by this name."`
	IgnorePolicy bool   `json:"ignore_policy,omitempty" doc:"The rules judge each call, but stop none and ask nobody. No tool really runs outside the sandbox then."`

	Model            string       `json:"model,omitempty" maxLength:"256" doc:"It replaces the agent's model and its fallbacks."`
	Instructions     string       `json:"instructions,omitempty" doc:"They replace the agent's."`
	BaseInstructions *string      `json:"base_instructions,omitempty" doc:"They replace the agent's. The empty text leaves Callyard's own out."`
	MaxRounds        int          `json:"max_rounds,omitempty" minimum:"0" maximum:"1000" doc:"It replaces the agent's."`
	Tools            []InlineTool `json:"tools,omitempty" maxItems:"1000" doc:"They stand beside the registered tools, hide those of the same name, and never run."`
	InlineAgent      bool         `json:"inline_agent,omitempty" doc:"The task's agent is not looked up. It has these instructions and tools, and no others."`
	StopAtCalls      bool         `json:"stop_at_calls,omitempty" doc:"Complete the task at the first reply whose calls are all valid."`
	Bare             bool         `json:"bare,omitempty" doc:"Ask the model once, with the agent's own instructions, the input and the tools alone. Its reply is recorded as it is and completes the task, and no call runs."`
}

// InlineTool is a tool that exists for one evaluation only.
type InlineTool struct {
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Parameters  json.RawMessage  `json:"parameters,omitempty"`
	Effect      contracts.Effect `json:"effect,omitempty" enum:"read,idempotent,write"`
}

// CannedResult is how an attempt ends: with a result, an error or a fault.
type CannedResult struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty" doc:"It fits only calls that have these arguments, and maybe more."`
	Result    Value           `json:"result,omitempty"`
	Error     string          `json:"error,omitempty" maxLength:"16384" doc:"The tool fails with this message."`
	Fault     Fault           `json:"fault,omitempty" enum:"timeout,unknown,unavailable"`
}

// Fault is an attempt that does not say how its call ends.
type Fault string

// After FaultTimeout and FaultUnknown the call may have had its effect. After FaultUnavailable it has not.
const (
	FaultTimeout     Fault = "timeout"
	FaultUnknown     Fault = "unknown"
	FaultUnavailable Fault = "unavailable"
)

// Check says what is wrong with a canned result, if anything.
func (r CannedResult) Check() error {
	given := 0
	for _, set := range []bool{r.Result != nil, r.Error != "", r.Fault != ""} {
		if set {
			given++
		}
	}
	switch {
	case r.Tool == "" || given != 1:
		return contracts.Errorf(contracts.Invalid, "give a tool, and one of result, error and fault")
	case r.Fault != "" && r.Fault != FaultTimeout && r.Fault != FaultUnknown && r.Fault != FaultUnavailable:
		return contracts.Errorf(contracts.Invalid, "fault is timeout, unknown or unavailable, not %q", r.Fault)
	case len(r.Arguments) > 0 && r.Arguments[0] != '{':
		return contracts.Errorf(contracts.Invalid, "arguments are keys with values")
	}
	return nil
}
