package references

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/policy"
)

// Total is what a total names.
type Total struct {
	Tools    []string
	Sum, Per string
}

// Call is one that a rule makes itself: a fact, verify or undo.
type Call struct {
	Call              string
	Args              json.RawMessage
	Succeeded, Failed string
	Editable          []string

	// These are a fact's. They are left out of a file's [Definitions.Identity] where it does not have them.
	ForEach string   `json:"for_each,omitempty"`
	Value   string   `json:",omitempty"`
	Earlier []string `json:",omitempty"`
}

func (c *checker) total(name string, total Total) {
	at, owner := configfile.Path{"totals", name}, fmt.Sprintf("total %q", name)
	for i, pattern := range total.Tools {
		c.toolName(Mismatch{Rule: UnmatchedPattern, At: at.To("tools", i), Advisory: c.takesClientTools(c.agentNames)}, owner+" has the pattern", pattern, nil)
	}
	if total.Sum == "" && total.Per == "" {
		return
	}
	among := c.selectTools(total.Tools)
	// A total has no rule that could take a tool's calls first, so a glob is as binding as a name.
	var all []string
	for _, t := range among.tools {
		all = append(all, t.name)
	}
	for _, part := range [][2]string{{"sum", total.Sum}, {"per", total.Per}} {
		c.expression(reader{at.To(part[0]), owner, all, "take that tool out of the total"}, expr.Reads(part[1]), among)
	}
}

func (c *checker) safeguards(at configfile.Path, rule Rule, among selection) {
	// Without its facts and its lock a call is denied, which a fault in verify or undo does not bring about.
	check := func(at configfile.Path, reads []expr.Read, denies []string) {
		c.expression(reader{at, "a policy", denies, ownRule}, reads, among)
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Facts)) {
		at, fact := at.To("facts", name), rule.Facts[name]
		c.lookUp(at, fact, rule)
		for i, tool := range fact.Earlier {
			if !isBuiltIn(tool) {
				c.toolName(Mismatch{Rule: UnmatchedPattern, At: at.To("earlier", i), Advisory: c.takesClientTools(c.agentNames)}, "a fact lists the calls to", tool, nil)
			}
		}
		uses := func(key string, reads []expr.Read) {
			check(at.To(key), reads, rule.Tools)
			c.facts(at.To(key), reads, rule, nil)
		}
		uses("args", readsOf(fact.Args))
		uses("for_each", expr.Reads(fact.ForEach))
		uses("value", expr.Reads(fact.Value))
	}
	check(at.To("lock"), expr.Reads(rule.Lock), rule.Tools)
	later := func(at configfile.Path, reads []expr.Read) {
		check(at, reads, nil)
		c.facts(at, reads, rule, nil)
	}
	if verify := rule.Verify; verify != nil {
		c.lookUp(at.To("verify"), *verify, rule)
		later(at.To("verify", "args"), readsOf(verify.Args))
		later(at.To("verify", "succeeded"), expr.Reads(verify.Succeeded))
		later(at.To("verify", "failed"), expr.Reads(verify.Failed))
	}
	if undo := rule.Undo; undo != nil {
		c.call(at.To("undo"), *undo, c.boundByAny(), "add it to args")
		c.editable(at.To("undo"), "a policy", undo.Editable, c.selectTools([]string{undo.Call}))
		later(at.To("undo", "args"), readsOf(undo.Args))
	}
}

// readsOf lists what a template reads. One with a fault is refused elsewhere.
func readsOf(template json.RawMessage) (reads []expr.Read) {
	for _, source := range expr.SourcesIn(template) {
		reads = append(reads, expr.Reads(source)...)
	}
	return reads
}

func (c *checker) lookUp(at configfile.Path, call Call, rule Rule) {
	if !c.call(at, call, nil, "add it to args, since no agent's bind applies to a look-up") || c.Effect == nil {
		return
	}
	m := Mismatch{Rule: "look_up_not_read", At: at.To("call")}
	if effect := c.Effect(call.Call); effect != contracts.Read && !unexpanded(string(effect)) {
		m.Mend = "Every such look-up is refused. If the tool changes nothing, give it effect: read in its worker."
		c.report(m, "a policy looks something up with %q, whose effect is %s and not read", call.Call, effect)
		return
	}
	for i, other := range c.rules {
		sameAgents := other.Agents == nil || slices.ContainsFunc(rule.Agents, func(agent string) bool { return other.names(call.Call, agent) })
		if policy.Safer(contracts.Read, other.Effect) && covers(other.Tools, []string{call.Call}) && sameAgents {
			m.Mend = "Every such look-up is refused. Leave the tool out of that rule."
			c.report(m, "a policy looks something up with %q, whose effect %s makes %s", call.Call, policy.RuleName(i), other.Effect)
		}
	}
}

// call reports whether the tool is known.
func (c *checker) call(at configfile.Path, call Call, bound map[string]bool, ifMissing string) bool {
	m := Mismatch{Rule: UnknownCall, At: at.To("call"), Mend: "Name a worker's tool."}
	switch compiled := c.Tools[call.Call]; {
	case call.Call == "" || isGlob(call.Call): // which is refused elsewhere
	case isBuiltIn(call.Call):
		c.report(m, "a policy calls %q, which is a built-in tool", call.Call)
	case compiled == nil && c.Playbook(call.Call) != nil:
		c.report(m, "a policy calls %q, which is a playbook", call.Call)
	case compiled == nil:
		c.toolName(m, "a policy calls", call.Call, nil)
	default:
		c.arguments(at, "a policy", Template{Tool: call.Call, Schema: compiled(), Args: call.Args, Bound: bound, IfMissing: ifMissing})
		return true
	}
	return false
}

func (c *checker) arguments(at configfile.Path, owner string, template Template) {
	if unexpanded(string(template.Args)) {
		return
	}
	for _, mistake := range template.Mistakes() {
		problem, mend, _ := strings.Cut(mistake.Text, "; ")
		c.report(Mismatch{Rule: "wrong_arguments", At: at.To("args").To(mistake.Below...), Mend: asSentence(mend)},
			"%s calls %q with wrong arguments%s: %s", owner, template.Tool, mistake.place(), problem)
	}
}

func (c *checker) boundByAny() map[string]bool {
	bound := map[string]bool{}
	for _, agent := range c.Agents {
		for path := range agent.Bind {
			argument, _, _ := strings.Cut(path, ".")
			bound[path], bound[argument] = true, true
		}
	}
	return bound
}

func asSentence(advice string) string {
	if advice == "" {
		return "Correct them."
	}
	if !strings.HasSuffix(advice, "?") {
		advice += "."
	}
	return strings.ToUpper(advice[:1]) + advice[1:]
}
