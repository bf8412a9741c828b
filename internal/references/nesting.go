package references

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/toolnames"
)

// nested is an agent or a playbook.
type nested struct {
	name    string
	isAgent bool
}

// CheckNesting returns the circles, and the chains past the limit, that d has a part in. d should be among what is known.
func (k Known) CheckNesting(d Definitions) (faults []Mismatch) {
	places := map[nested]configfile.Path{}
	for name := range d.Agents {
		places[nested{name, true}] = configfile.Path{"agents", name, "tools"}
	}
	for _, p := range d.Playbooks {
		places[nested{p.Name, false}] = p.At.To("steps")
	}
	w, told := walk{Known: k, longest: map[nested][]nested{}, visiting: map[nested]bool{}}, map[nested]bool{}
	for _, start := range k.allNested() {
		chain := w.longestFrom(start)
		problem := problemOf(chain)
		at := slices.IndexFunc(chain, func(n nested) bool { return places[n] != nil })
		if problem != "" && at >= 0 && !slices.ContainsFunc(chain, func(n nested) bool { return told[n] }) {
			faults = append(faults, Mismatch{Rule: "nesting", At: places[chain[at]], Problem: problem, Mend: "Take one of these calls out."})
			for _, n := range chain {
				told[n] = true
			}
		}
	}
	return faults
}

func problemOf(chain []nested) string {
	names := make([]string, len(chain))
	for i, n := range chain {
		names[i] = n.name
		if first := slices.Index(chain, n); first < i {
			return "these call each other in a circle: " + strings.Join(names[first:i+1], " → ")
		}
	}
	if depth := len(chain); depth > toolnames.MaxDepth+1 || depth > toolnames.MaxDepth && !chain[0].isAgent {
		return fmt.Sprintf("these are nested more than %d deep: %s", toolnames.MaxDepth, strings.Join(names, " → "))
	}
	return ""
}

func (k Known) allNested() (all []nested) {
	for _, name := range slices.Sorted(maps.Keys(k.Agents)) {
		all = append(all, nested{name, true})
	}
	for _, p := range k.Playbooks {
		all = append(all, nested{p.Name, false})
	}
	return all
}

// calledBy follows the orchestrator: an agent is called by its full name, and for a step a tool comes before a playbook of the same name.
func (k Known) calledBy(caller nested) (called []nested) {
	if !caller.isAgent {
		for _, step := range k.Playbook(caller.name).Steps {
			for _, name := range []string{step.Call, step.Undo.Call} {
				if k.Tools[name] == nil && name != "" && k.Playbook(name) != nil {
					called = append(called, nested{name, false})
				}
			}
		}
		return called
	}
	tools := k.Agents[caller.name].Tools
	for _, name := range tools {
		if k.Agents[name].Description != "" {
			called = append(called, nested{name, true})
		}
	}
	for _, p := range k.Playbooks {
		if glob.Any(tools, p.Name) {
			called = append(called, nested{p.Name, false})
		}
	}
	return called
}

type walk struct {
	Known
	longest map[nested][]nested
	// visiting holds the callers of the one being visited. A chain that comes to one of them is part of a circle.
	visiting map[nested]bool
}

// longestFrom prefers a chain that has a problem, or leads back to a caller.
func (w walk) longestFrom(start nested) []nested {
	if chain, visited := w.longest[start]; visited {
		return chain
	}
	best := []nested{start}
	w.longest[start], w.visiting[start] = best, true
	for _, next := range w.calledBy(start) {
		chain := append([]nested{start}, w.longestFrom(next)...)
		chain = chain[:min(len(chain), 2*toolnames.MaxDepth+2)]
		if problemOf(chain) != "" || w.visiting[chain[len(chain)-1]] {
			best = chain
			break
		}
		if len(chain) > len(best) {
			best = chain
		}
	}
	w.longest[start], w.visiting[start] = best, false
	return best
}

// reachedBy returns the patterns of the tools that an agent's bindings apply to: its own, and those of the agents and playbooks under it.
func (c *checker) reachedBy(agent string) (patterns []string) {
	seen := map[nested]bool{}
	for queue := []nested{{agent, true}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next] {
			continue
		}
		seen[next], queue = true, append(queue, c.calledBy(next)...)
		if next.isAgent {
			patterns = append(patterns, c.Agents[next.name].Tools...)
		} else {
			patterns = append(patterns, c.Playbook(next.name).tools()...)
		}
	}
	return slices.DeleteFunc(patterns, func(name string) bool {
		return isBuiltIn(name) || name == toolnames.FindTools && c.callable[name] == nil
	})
}
