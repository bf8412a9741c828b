package policy

import (
	"encoding/json"
	"slices"
)

// HasUndo reports whether a rule says how to take back a call to the tool.
func (p Policy) HasUndo(tool, agent string) bool {
	return slices.ContainsFunc(p.rules, func(rule compiledRule) bool { return rule.Undo != nil && rule.names(tool, agent) })
}

// Undo returns the call that takes one back, with its arguments filled in. It is nil if no rule for the tool has one.
func (p Policy) Undo(call Subject, result json.RawMessage) (*Undo, error) {
	for _, rule := range p.rules {
		if rule.Undo == nil || !rule.names(call.Tool, call.Agent) {
			continue
		}
		undo, variables := *rule.Undo, call.variables()
		variables["result"] = result
		var err error
		undo.Args, err = rule.undoArgs.Fill(variables)
		return &undo, err
	}
	return nil, nil
}
