package policy

import (
	"slices"
	"strings"

	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/origin"
)

// AsksOrigins reports whether a rule for the tool has grounded, or reads origin. Only then are they looked for.
func (p Policy) AsksOrigins(tool, agent string) bool {
	return slices.ContainsFunc(p.rules, func(rule compiledRule) bool { return rule.asksOrigins() && rule.names(tool, agent) })
}

// UsesOrigins is AsksOrigins for any tool and agent.
func (p Policy) UsesOrigins() bool { return slices.ContainsFunc(p.rules, compiledRule.asksOrigins) }

func (r compiledRule) asksOrigins() bool { return len(r.Grounded) > 0 || r.readsOrigin != nil }

// Grounded returns the paths that must be grounded, from every rule that names the tool.
func (p Policy) Grounded(tool, agent string) (paths []string) {
	for _, rule := range p.rules {
		if len(rule.Grounded) > 0 && rule.names(tool, agent) {
			paths = append(paths, rule.Grounded...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// checkGrounded names all that is not, so that one question to the user can settle it. The rule is the first that fails.
func (p Policy) checkGrounded(call Subject) (_ Verdict, failed bool) {
	failing := slices.DeleteFunc(p.Grounded(call.Tool, call.Agent), func(path string) bool { return origin.IsGrounded(call.Origins.Of(path)) })
	if len(failing) == 0 {
		return Verdict{}, false
	}
	at := slices.IndexFunc(p.rules, func(rule compiledRule) bool {
		return rule.names(call.Tool, call.Agent) && slices.ContainsFunc(rule.Grounded, func(path string) bool { return slices.Contains(failing, path) })
	})
	return Verdict{
		Action: Deny, Rule: RuleName(at), Ungrounded: failing,
		Reason: "A value of " + strings.Join(failing, " and of ") + " does not come from the user, the context or a trusted result.",
	}, true
}

func originReads(condition string) (reads []expr.Read) {
	for _, read := range expr.Reads(condition) {
		if read.Path[0] == "origin" {
			reads = append(reads, read)
		}
	}
	return reads
}

// OriginPath returns the argument that a read of origin names: body.to for origin.body.to and origin["body.to"]. It is empty for a computed one.
func OriginPath(read expr.Read) string {
	if slices.Contains(read.Path, "[]") {
		return ""
	}
	return strings.Join(read.Path[1:], ".")
}

// originFor makes the variable for one condition. It has each argument, and each path that the condition names.
// So leaving an argument out is no fault, which would deny the call. If the condition tests for it, though, it is missing.
func originFor(reads []expr.Read, origins origin.ByPath) map[string]any {
	variable := map[string]any{}
	for path, name := range origins.Arguments() {
		variable[path] = name
	}
	for _, read := range reads {
		path := OriginPath(read)
		if path == "" {
			continue
		}
		within, steps := variable, read.Path[1:]
		for ; len(steps) > 1; steps = steps[1:] {
			if _, isMap := within[steps[0]].(map[string]any); !isMap {
				within[steps[0]] = map[string]any{}
			}
			within = within[steps[0]].(map[string]any)
		}
		isTested := slices.ContainsFunc(reads, func(other expr.Read) bool {
			return other.Tested && OriginPath(other) == path || slices.Contains(other.Contains, path)
		})
		if _, hasMembers := within[steps[0]].(map[string]any); !hasMembers && (!isTested || origins.Of(path) != origin.Absent) {
			within[steps[0]] = origins.Of(path)
		}
	}
	return variable
}
