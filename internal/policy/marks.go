package policy

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/argpath"
)

// Effects lists the effects, the safest first.
var Effects = []contracts.Effect{contracts.Read, contracts.Idempotent, contracts.Write}

// Safer reports whether one effect is safer than another.
func Safer(a, b contracts.Effect) bool { return slices.Index(Effects, a) < slices.Index(Effects, b) }

// Mark returns the tool as policy has it for an agent. Its effect can only become stricter.
func (p Policy) Mark(tool contracts.Tool, agent string) contracts.Tool {
	for _, rule := range slices.Backward(p.rules) {
		if !rule.names(tool.Name, agent) {
			continue
		}
		if Safer(tool.Effect, rule.Effect) {
			tool.Effect = rule.Effect
		}
		tool.Summary = cmp.Or(rule.Summary, tool.Summary)
		tool.Untrusted = tool.Untrusted || rule.Untrusted
		tool.Sensitive = slices.Concat(tool.Sensitive, rule.Sensitive)
	}
	return tool
}

// Editable returns the paths that every rule for the tool lets a person edit. It is nil if no rule limits that.
func (p Policy) Editable(tool, agent string) (paths []string) {
	for _, rule := range p.rules {
		if rule.names(tool, agent) {
			paths = argpath.Common(paths, rule.Editable)
		}
	}
	return paths
}
