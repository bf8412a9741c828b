// Package policy decides, from data alone, whether a valid call may run.
package policy

import (
	"slices"

	"callyard.dev/callyard/internal/glob"

	"callyard.dev/callyard/contracts"
)

// Action is a rule's verdict.
type Action string

// The verdicts.
const (
	Allow           Action = "allow"
	RequireApproval Action = "require_approval"
	Deny            Action = "deny"
)

// Rule applies to the calls that match all its lists. A list that is left out matches every call.
type Rule struct {
	Tools  Patterns `json:"tools,omitempty"`
	Agents Patterns `json:"agents,omitempty"`
	Action Action   `json:"action"`
}

// Subject is the call that is judged.
type Subject struct {
	Tool   string
	Effect contracts.Effect
	// Agent is empty for a call with no model.
	Agent string
}

// Decide returns the action of the first rule that matches. With none, a read
// runs and everything else needs approval.
func Decide(rules []Rule, call Subject) Action {
	for _, rule := range rules {
		if rule.matches(call) {
			return rule.Action
		}
	}
	if call.Effect == contracts.Read {
		return Allow
	}
	return RequireApproval
}

func (r Rule) matches(call Subject) bool {
	return (len(r.Tools) == 0 || r.Tools.Match(call.Tool)) &&
		(len(r.Agents) == 0 || call.Agent != "" && r.Agents.Match(call.Agent))
}

// Patterns are names, or globs such as crm_*.
type Patterns []string

// Match reports whether any pattern matches the name.
func (p Patterns) Match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return glob.Match(pattern, name) })
}
