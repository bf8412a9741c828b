package references

import (
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
)

// Rule is what a rule of the policy names.
type Rule struct {
	Tools, Agents       []string
	When, Action        string
	Confirm             bool
	Approval            *Approval
	Sensitive, Editable []string

	// These are left out of a file's [Definitions.Identity] where it does not have them.
	Effect        contracts.Effect `json:",omitempty"`
	Grounded      []string         `json:",omitempty"`
	Summary, Lock string           `json:",omitempty"`
	Facts         map[string]Call  `json:",omitempty"`
	Verify, Undo  *Call            `json:",omitempty"`
}

func (r Rule) decides() bool { return r.Action != "" || r.Approval != nil || r.Confirm }

func (c *checker) rule(at configfile.Path, rule Rule, earlier []Rule) {
	for i, pattern := range rule.Tools {
		m := Mismatch{Rule: UnmatchedPattern, At: at.To("tools", i)}
		switch {
		case isBuiltIn(pattern) && rule.decides():
			m.Mend = "Remove it. To keep an agent from the tool, leave it out of the agent's tools."
			c.report(m, "a policy decides on %q, but no policy judges a built-in tool", pattern)
		case c.takesClientTools(rule.Agents):
		case rule.decides() || !matchesBuiltIn(pattern):
			m.Advisory = len(rule.Agents) == 0 && c.takesClientTools(c.agentNames)
			c.toolName(m, "a policy has the pattern", pattern, nil)
		}
	}
	c.agentPatterns(at.To("agents"), "a policy", rule.Agents)
	if rule.Approval != nil && c.Auth != nil {
		c.approval(at.To("approval"), *rule.Approval)
		if escalate := rule.Approval.Escalate; escalate != nil {
			c.approval(at.To("approval", "escalate"), *escalate)
		}
	}
	if first := slices.IndexFunc(earlier, rule.hiddenBy); first >= 0 {
		c.report(Mismatch{Rule: unreachableRule, At: at, Mend: "The first match wins, so move it before that rule, or remove it."},
			"a policy never decides, because policies[%d] matches all its calls first", first)
	}
	if rule.When != "" || rule.Sensitive != nil || rule.Editable != nil || rule.Grounded != nil || rule.Facts != nil || rule.Lock != "" || rule.Verify != nil || rule.Undo != nil {
		c.ruleArguments(at, rule, earlier)
	}
	c.summary(at.To("summary"), rule, earlier)
}

const ownRule = "give that tool a rule of its own"

func (c *checker) ruleArguments(at configfile.Path, rule Rule, earlier []Rule) {
	patterns := rule.Tools
	if patterns == nil {
		patterns = []string{"*"}
	}
	among, reads := c.selectTools(patterns), expr.Reads(rule.When)
	c.expression(reader{at.To("when"), "a policy", rule.Tools, ownRule}, reads, among)
	c.judgedWith(at.To("when"), reads, rule, earlier)
	c.safeguards(at, rule, among)
	c.origins(at, rule, reads, among)
	c.editable(at, "a policy", rule.Editable, among)
	for i, name := range rule.Sensitive {
		c.argument(masked(at.To("sensitive", i), "a policy", name, rule.Sensitive), among)
	}
}

func (r Rule) hiddenBy(earlier Rule) bool {
	return r.decides() && earlier.decides() && earlier.When == "" &&
		(covers(earlier.Tools, r.Tools) || slices.Contains(earlier.Tools, "*")) && covers(earlier.Agents, r.Agents)
}

// covers reports whether the wide list is sure to match all that the narrow one does. A list that is left out matches everything.
func covers(wide, narrow []string) bool {
	escapes := func(pattern string) bool {
		if isGlob(pattern) {
			return !slices.Contains(wide, pattern) && !slices.Contains(wide, "*")
		}
		return !glob.Any(wide, pattern)
	}
	return wide == nil || narrow != nil && !slices.ContainsFunc(narrow, escapes)
}

// masked is an entry of sensitive, which is a bare name, and holds at any depth.
func masked(at configfile.Path, owner, name string, all []string) argument {
	find := func(t tool) presence {
		members, _ := t.Members()
		declared := slices.ContainsFunc(members, func(member schema.Path) bool { return last(member) == name })
		if declared || unexpanded(name) {
			return presence{declared: true}
		}
		found := resemble(t, strings.Split(name, "."), func(member schema.Path) bool {
			return slices.ContainsFunc(member, func(step string) bool { return slices.Contains(all, step) })
		})
		found.lookAlike = found.lookAlike[strings.LastIndex(found.lookAlike, ".")+1:]
		return found
	}
	return argument{at, fmt.Sprintf("%s masks %q", owner, name), find}
}

// CheckTool returns the misspelt names in a tool's own sensitive. One that is like no argument passes,
// since a worker's file gives one list to all the tools of a service.
func CheckTool(definition contracts.Tool, compiled *schema.Schema) []Mismatch {
	c := &checker{reported: map[string]bool{}}
	alone := selection{tools: []tool{{definition.Name, compiled}}, incomplete: true}
	for _, name := range definition.Sensitive {
		c.argument(masked(nil, fmt.Sprintf("tool %q", definition.Name), name, definition.Sensitive), alone)
	}
	return c.found
}
