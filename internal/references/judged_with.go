package references

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
)

// What a call is judged with are its facts and its totals.

const (
	unknownFact  = "unknown_fact"
	unknownTotal = "unknown_total"
)

// namesIn returns the members that are read of a variable.
func namesIn(reads []expr.Read, variable string) (names []string) {
	for _, read := range reads {
		if read.Path[0] == variable {
			names = append(names, read.Path[1:min(2, len(read.Path))]...)
		}
		if len(read.Path) == 1 && read.Path[0] == variable {
			names = append(names, read.Contains...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == schema.AnyItem })
}

// isGuarded reports whether an expression may look before it reads a fact or a total.
func isGuarded(reads []expr.Read, variable string) bool {
	return slices.ContainsFunc(reads, func(read expr.Read) bool {
		asks := read.Path[0] == variable && (read.Tested || len(read.Path) == 1)
		return asks || read.Path[0] == "tool" || read.Path[0] == "agent"
	})
}

// reached yields the known tools and agents that a rule is for, except those for which it is never used.
func (c *checker) reached(rule Rule, takenFirst []Rule) iter.Seq2[string, string] {
	return func(yield func(tool, agent string) bool) {
		agents := []string{""}
		if rule.Agents != nil {
			agents = expand(rule.Agents, c.agentNames)
		}
		for _, tool := range expand(orElse(rule.Tools, "*"), c.toolNames) {
			for _, agent := range agents {
				taken := slices.ContainsFunc(takenFirst, func(first Rule) bool { return first.names(tool, agent) })
				if c.steps += len(c.rules); c.steps > stepsPerFile || !taken && !yield(tool, agent) {
					return
				}
			}
		}
	}
}

func expand(patterns, known []string) []string {
	names := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return isGlob(pattern) || unexpanded(pattern) })
	return append(names, slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !glob.Any(patterns, name) })...)
}

// facts reports those that no rule defines, or not for each call for which they are read.
func (c *checker) facts(at configfile.Path, reads []expr.Read, rule Rule, takenFirst []Rule) {
	for _, name := range namesIn(reads, "facts") {
		m, all := Mismatch{Rule: unknownFact, At: at}, map[string]Call{}
		var definers []Rule
		for _, other := range c.rules {
			if _, defines := other.Facts[name]; defines {
				definers = append(definers, other)
			}
			maps.Copy(all, other.Facts)
		}
		if definers == nil {
			m.Mend = advice(closest(name, slices.Sorted(maps.Keys(all))), "Define it under facts, in a rule for the same tools.")
			c.report(m, "a policy reads facts.%s, which no rule defines", name)
		}
		if definers == nil || isGuarded(reads, "facts") || unexpanded(fmt.Sprint(definers)) {
			continue
		}
		for tool, agent := range c.reached(rule, takenFirst) {
			if !slices.ContainsFunc(definers, func(definer Rule) bool { return definer.names(tool, agent) }) {
				m.Mend = "Give both rules the same tools and agents."
				c.report(m, "a policy reads facts.%s, which is not defined for %s", name, callsTo(tool, agent, definers))
				break
			}
		}
	}
}

func callsTo(tool, agent string, definers []Rule) string {
	switch {
	case !slices.ContainsFunc(definers, func(definer Rule) bool { return covers(definer.Tools, []string{tool}) }):
		return fmt.Sprintf("%q", tool)
	case agent == "":
		return fmt.Sprintf("every caller of %q", tool)
	}
	return fmt.Sprintf("the calls of agent %q to %q", agent, tool)
}

// totals reports those that are not defined, and returns the others.
func (c *checker) totals(at configfile.Path, reads []expr.Read) (defined []string) {
	for _, name := range namesIn(reads, "totals") {
		m := Mismatch{Rule: unknownTotal, At: at}
		if _, found := c.Totals[name]; found {
			defined = append(defined, name)
			continue
		}
		m.Mend = advice(closest(name, slices.Sorted(maps.Keys(c.Totals))), "Define it under totals. If another file does, apply that first, or give it to lint too.")
		c.report(m, "a policy reads totals.%s, which is not defined", name)
	}
	for _, read := range reads {
		if read.Path[0] == "totals" && len(read.Path) > 2 {
			c.report(Mismatch{Rule: unknownTotal, At: at, Mend: fmt.Sprintf("Write %s, which is already the number for the call's key.", schema.Path(read.Path[:2]))},
				"a policy reads %s, but a total has no members", schema.Path(read.Path))
		}
	}
	return defined
}

// judgedWith checks the facts and totals in a rule's condition.
func (c *checker) judgedWith(at configfile.Path, reads []expr.Read, rule Rule, earlier []Rule) {
	if namesIn(reads, "facts") == nil && namesIn(reads, "totals") == nil {
		return
	}
	takenFirst := slices.DeleteFunc(slices.Clone(earlier), func(first Rule) bool { return !first.decides() || first.When != "" })
	c.facts(at, reads, rule, takenFirst)
	for _, name := range c.totals(at, reads) {
		if !isGuarded(reads, "totals") {
			c.keyOfTotal(at, name, rule, takenFirst)
		}
	}
}

// keyOfTotal reports a tool that reads a total, but lacks the argument that is its key. One that adds to it is reported with the total.
func (c *checker) keyOfTotal(at configfile.Path, name string, rule Rule, takenFirst []Rule) {
	key := condition(expr.Reads(c.Totals[name].Per))
	if key.looksFirst() {
		return
	}
	for called := range c.reached(rule, takenFirst) {
		compiled := c.callable[called]
		for _, read := range key {
			if read.Path[0] != "args" || compiled == nil || compiled() == nil || glob.Any(c.Totals[name].Tools, called) {
				continue
			}
			if found := key.find(tool{called, compiled()}, read.Path[1:]); !found.declared && !found.possible {
				c.report(Mismatch{Rule: unknownTotal, At: at, Mend: "That denies its calls. Give that tool a rule of its own."},
					"a policy reads totals.%s, whose key is %s, which %q does not have", name, schema.Path(read.Path), called)
				return
			}
		}
	}
}

// summary checks the placeholders that name a fact or a total.
func (c *checker) summary(at configfile.Path, rule Rule, earlier []Rule) {
	var reads []expr.Read
	for _, placeholder := range schema.Placeholder.FindAllString(rule.Summary, -1) {
		if path := strings.Trim(placeholder, "{}"); schema.NamesFactOrTotal(path) && !c.isArgument(path, rule) {
			reads = append(reads, expr.Read{Path: strings.Split(path, ".")})
		}
	}
	if reads == nil {
		return
	}
	takenFirst := slices.DeleteFunc(slices.Clone(earlier), func(first Rule) bool { return first.Summary == "" })
	c.facts(at, reads, rule, takenFirst)
	for _, name := range c.totals(at, reads) {
		for tool, agent := range c.reached(rule, takenFirst) {
			readsIt := func(other Rule) bool {
				return strings.Contains(other.When, "totals") && other.names(tool, cmp.Or(agent, orElse(other.Agents, "")[0])) &&
					(strings.Contains(other.When, name) || strings.Contains(other.When, "totals["))
			}
			if !glob.Any(c.Totals[name].Tools, tool) && !unexpanded(fmt.Sprint(c.Totals[name].Tools)) && !slices.ContainsFunc(c.rules, readsIt) {
				c.report(Mismatch{Rule: unknownTotal, At: at, Mend: "Remove it, or give that tool a summary of its own."},
					`{totals.%s} would show as "(none)" for %q, which neither adds to that total nor is judged by it`, name, tool)
				break
			}
		}
	}
}

func (c *checker) isArgument(path string, rule Rule) bool {
	return slices.ContainsFunc(c.selectTools(orElse(rule.Tools, "*")).tools, func(t tool) bool { return t.Declares(path) })
}
