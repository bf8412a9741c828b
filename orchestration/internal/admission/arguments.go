package admission

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// bind sets each bound argument that the tool has, and removes one that it has not.
func bind(by Proposer, p *Proposal) {
	if len(by.Bind) == 0 || p.Tool.BuiltIn() {
		return
	}
	values := map[string]json.RawMessage{}
	for _, name := range by.Bind.Names() {
		if values[name] = nil; !p.Tool.Schema.Declares(name) {
			continue
		}
		if values[name] = boundValue(by.Task, by.Bind[name]); values[name] == nil {
			p.Refusal = contracts.Errorf(contracts.Denied,
				"The call was not run: %s needs %s from the backend, and this task has none. You cannot supply it.", p.Tool.Name, by.Bind[name])
			return
		}
	}
	var err error
	p.Call.Arguments, err = p.Tool.Schema.Bind(p.Call.Arguments, values)
	p.Refusal = by.invalid(p.Tool, err)
}

// boundValue returns nil if the task lacks the value.
func boundValue(task state.Task, source string) json.RawMessage {
	value := task.Context
	switch source {
	case "user":
		value = jsonx.Must(task.User)
	case "tenant":
		value = jsonx.Must(task.Tenant)
	}
	for _, step := range strings.Split(source, ".")[1:] {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(value, &members) // any other value has no members
		value = members[step]
	}
	if string(value) == "null" || string(value) == `""` {
		return nil
	}
	return value
}

// validate holds the arguments against the tool's schema. What it leaves in the call is, byte for byte, what will run.
func validate(by Proposer, p *Proposal) {
	var err error
	if by.Model {
		p.Call.Arguments, err = checkWritten(by, *p)
	} else {
		p.Call.Arguments, err = p.Tool.Schema.Check(p.Call.Arguments)
	}
	p.Refusal = by.invalid(p.Tool, err)
}

// checkWritten lets a model say "no value" for an optional argument in any way.
func checkWritten(by Proposer, p Proposal) (json.RawMessage, error) {
	checked, err := p.Tool.Schema.CheckWritten(p.Call.Arguments)
	if err == nil {
		return checked, nil
	}
	if p.Call.Arguments = p.Tool.Schema.WithoutBlanks(p.Call.Arguments); p.Call.Arguments == nil {
		return nil, err
	}
	// A bound value may look blank too, and the call must not run without it.
	if bind(by, &p); p.Refusal != nil {
		return nil, p.Refusal
	}
	return p.Tool.Schema.CheckWritten(p.Call.Arguments)
}

func (by Proposer) invalid(tool definition.Tool, err error) (refusal *contracts.Error) {
	if err == nil || errors.As(err, &refusal) {
		return refusal
	}
	refusal = contracts.Errorf(contracts.InvalidArguments, "The call was not run, because its arguments do not fit %s:\n%v", cmp.Or(by.CalledAs, tool.Name), err)
	if tool.Program != nil && by.Model {
		refusal.Message += "\nAsk the user for each input that is missing or invalid. Do not guess."
	}
	return refusal
}
