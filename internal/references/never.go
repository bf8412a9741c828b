package references

import (
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/policy"
)

const unreachableRule = "unreachable_rule"

// decider is a rule that decides, and whose condition is understood.
type decider struct {
	Rule
	index        int
	holds, fails expr.Formula
}

func decidersOf(rules []Rule) (deciders []decider) {
	for i, rule := range rules {
		if holds, parsed := expr.FormulaOf(rule.When); parsed && rule.decides() && !unexpanded(rule.When) {
			deciders = append(deciders, decider{rule, i, holds, holds.Not()})
		}
	}
	return deciders
}

// neverMatching reports the rules that no call can match, except those of which something else has been said.
func (c *checker) neverMatching(rules []Rule) {
	told := map[any]bool{}
	for _, m := range c.found {
		if m.At[0] == "policies" && (m.Rule == unreachableRule || m.Rule == unknownValue) {
			told[m.At[1]] = true
		}
	}
	deciders := decidersOf(rules)
	for i, d := range deciders {
		// A last deny for whatever is left is a good habit, even where nothing is.
		if isCatchAll := d.When == "" && d.Action == string(policy.Deny); !isCatchAll && !told[d.index] {
			c.neverMatches(d, deciders[:i])
		}
	}
}

func (c *checker) neverMatches(d decider, earlier []decider) {
	at := configfile.Path{"policies", d.index}
	impossible := Mismatch{Rule: "impossible_condition", At: at.To("when"), Advisory: true, Mend: "Correct the condition, or remove the rule."}
	tools := c.toolsOf(d.Rule)
	switch {
	case !c.mayHold(tool{}, d.holds):
		c.report(impossible, "a policy never decides, because its condition can never be true")
	case !slices.ContainsFunc(tools, func(t tool) bool { return c.mayHold(t, d.holds) }):
		c.report(impossible, "a policy never decides, because no valid call to %s makes its condition true", inWords(d.Tools))
	default:
		if takers := c.takers(d, tools, earlier); takers != nil {
			c.report(Mismatch{Rule: unreachableRule, At: at, Advisory: true, Mend: "The first match wins, so move it up, or remove it."},
				"a policy never decides, because all its calls are first matched by %s", inWords(takers))
		}
	}
}

// toolsOf has one for each pattern. A glob is also for tools to come, so nothing is known of it.
func (c *checker) toolsOf(rule Rule) (tools []tool) {
	for _, pattern := range orElse(rule.Tools, "*") {
		var t tool
		if !isGlob(pattern) && !unexpanded(pattern) {
			t.name = pattern
		}
		if compiled := c.callable[t.name]; compiled != nil {
			t.Schema = compiled()
		}
		tools = append(tools, t)
	}
	return tools
}

// takers names earlier rules that together take all of a rule's calls. It is nil if some call may get past them.
func (c *checker) takers(d decider, tools []tool, earlier []decider) (names []string) {
	needed := map[int]bool{}
	for i, pattern := range orElse(d.Tools, "*") {
		for _, agent := range orElse(d.Agents, "") {
			if c.steps += len(earlier); c.steps > stepsPerFile {
				return nil
			}
			rivals := slices.DeleteFunc(slices.Clone(earlier), func(e decider) bool { return !e.names(pattern, agent) })
			if c.getsPast(d, tools[i], rivals) {
				return nil
			}
			for j := len(rivals) - 1; j >= 0; j-- {
				if others := slices.Concat(rivals[:j], rivals[j+1:]); c.getsPast(d, tools[i], others) {
					needed[rivals[j].index] = true
				} else {
					rivals = others
				}
			}
		}
	}
	for _, index := range slices.Sorted(maps.Keys(needed)) {
		names = append(names, policy.RuleName(index))
	}
	return names
}

func (c *checker) getsPast(d decider, t tool, rivals []decider) bool {
	formulas := []expr.Formula{d.holds}
	for _, rival := range rivals {
		formulas = append(formulas, rival.fails)
	}
	return c.mayHold(t, formulas...)
}

// names reports whether the rule is sure to be for a tool and an agent, either of which may be a glob. The agent "" is none.
func (r Rule) names(tool, agent string) bool {
	return covers(r.Tools, []string{tool}) && (r.Agents == nil || agent != "" && covers(r.Agents, []string{agent}))
}

func orElse(patterns []string, otherwise string) []string {
	if len(patterns) == 0 {
		return []string{otherwise}
	}
	return patterns
}

func inWords(names []string) string {
	const maxShown = 10
	if len(names) > maxShown {
		return strings.Join(names[:maxShown], ", ") + " or others"
	} else if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
