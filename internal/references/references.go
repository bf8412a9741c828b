// Package references finds the names in agents, policies, totals, playbooks and keys that match nothing, and the rules that never match.
// A safeguard with such a name does not hold, and nothing else would say so.
//
// It is pure, and both the orchestrator and lint use it. So it has its own view of the orchestrator's file.
package references

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// Definitions are the parts of a file that name something.
type Definitions struct {
	Agents    map[string]Agent
	Policies  []Rule
	Playbooks []Playbook
	Totals    map[string]Total `json:",omitempty"`
	// Auth is nil where the keys are not known.
	Auth *Auth
}

// From takes anything whose JSON has the shape of the orchestrator's file, or of a file for apply.
// A value of the wrong type is left out: other checks refuse it.
func From(file any) Definitions {
	var content struct {
		Definitions
		Playbook
	}
	_ = json.Unmarshal(jsonx.Must(file), &content)
	for i := range content.Playbooks {
		content.Playbooks[i].At = configfile.Path{"playbooks", i}
	}
	if content.Steps != nil {
		content.Playbooks = append(content.Playbooks, content.Playbook)
	}
	return content.Definitions
}

// Identity is what a strict file is known by once it has started. For a file that an earlier release took, it is as it was then.
func (d Definitions) Identity() Definitions {
	d.Policies = slices.Clone(d.Policies)
	for i := range d.Policies {
		d.Policies[i].Summary, d.Policies[i].Effect = "", ""
	}
	return d
}

// With returns d as it would be after the other was applied.
func (d Definitions) With(other Definitions) Definitions {
	agents := map[string]Agent{}
	maps.Copy(agents, d.Agents)
	maps.Copy(agents, other.Agents)
	totals := map[string]Total{}
	maps.Copy(totals, d.Totals)
	maps.Copy(totals, other.Totals)
	d.Agents, d.Totals = agents, totals
	if other.Policies != nil {
		d.Policies = other.Policies
	}
	if other.Auth != nil {
		d.Auth = other.Auth
	}
	replaced := func(p Playbook) bool { return other.Playbook(p.Name) != nil }
	d.Playbooks = append(slices.DeleteFunc(slices.Clone(d.Playbooks), replaced), other.Playbooks...)
	return d
}

// Known is all that a name can refer to.
type Known struct {
	Definitions
	// Tools give their schemas when they are asked, since most are not needed. One that is invalid gives nil.
	Tools map[string]func() *schema.Schema
	// Effect, if set, gives that of one of the Tools.
	Effect func(tool string) contracts.Effect
	// SomeTools and SomeAgents say that there are others, so that any pattern may have a match.
	SomeTools, SomeAgents bool
}

// Mismatch is one name that matches nothing, and how to mend it.
type Mismatch struct {
	// Rule is the name under which lint reports it.
	Rule          string
	At            configfile.Path
	Problem, Mend string
	// Early says that nothing points to a mistake: what is named may merely not be registered or applied yet.
	Early bool
	// Advisory says that it refuses no file, not even a strict one, since an earlier release took such files.
	Advisory bool
}

// String leaves out the place.
func (m Mismatch) String() string { return m.Problem + ". " + m.Mend }

// Check returns the mismatches of d, which should be among what is known.
func (k Known) Check(d Definitions) []Mismatch {
	c := &checker{Known: k, rules: d.Policies, callable: k.callable(), agentNames: slices.Sorted(maps.Keys(k.Agents)), reported: map[string]bool{}}
	c.toolNames = slices.Sorted(maps.Keys(c.callable))
	for _, name := range slices.Sorted(maps.Keys(d.Agents)) {
		c.agent(name, d.Agents[name])
	}
	for i, rule := range d.Policies {
		c.rule(configfile.Path{"policies", i}, rule, d.Policies[:i])
	}
	c.neverMatching(d.Policies)
	for _, name := range slices.Sorted(maps.Keys(d.Totals)) {
		c.total(name, d.Totals[name])
	}
	for _, playbook := range d.Playbooks {
		c.playbook(playbook)
	}
	if d.Auth != nil {
		c.grants(*d.Auth)
	}
	return c.found
}

type checker struct {
	Known
	// callable has the tools and the playbooks, and toolNames their names.
	callable              map[string]func() *schema.Schema
	toolNames, agentNames []string
	// rules are those that are checked, and steps counts the work of holding them against each other.
	rules    []Rule
	steps    int
	found    []Mismatch
	reported map[string]bool
}

func (k Known) callable() map[string]func() *schema.Schema {
	callable := map[string]func() *schema.Schema{}
	maps.Copy(callable, k.Tools)
	for _, playbook := range k.Playbooks {
		callable[playbook.Name] = playbook.input()
	}
	return callable
}

func (c *checker) report(m Mismatch, format string, args ...any) {
	m.Problem = fmt.Sprintf(format, args...)
	if key := fmt.Sprint(m.At, m.Problem); !c.reported[key] {
		c.reported[key] = true
		c.found = append(c.found, m)
	}
}
