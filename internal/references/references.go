// Package references finds the names in agents, policies, totals, playbooks, triggers and keys that match nothing, and the rules that never match.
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
	"callyard.dev/callyard/internal/toolnames"
)

// Definitions are the parts of a file that name something.
type Definitions struct {
	Agents    map[string]Agent
	Policies  []Rule
	Playbooks []Playbook
	Totals    map[string]Total   `json:",omitempty"`
	Triggers  map[string]Trigger `json:",omitempty"`
	// Auth is nil where the keys are not known.
	Auth *Auth
}

// From takes anything whose JSON has the shape of the orchestrator's file, or of a file for apply.
// A value of the wrong type is left out: other checks refuse it.
func From(file any) Definitions {
	var content struct {
		Definitions
		Playbook
		Slack struct{ Users map[string]Key }
	}
	_ = json.Unmarshal(jsonx.Must(file), &content)
	if content.Auth != nil {
		content.Auth.InSlack = content.Slack.Users
	}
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
	d.Agents, d.Totals, d.Triggers = merged(d.Agents, other.Agents), merged(d.Totals, other.Totals), merged(d.Triggers, other.Triggers)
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

func merged[V any](before, after map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	return all
}

// Known is all that a name can refer to.
type Known struct {
	Definitions
	// Tools give their schemas when they are asked, since most are not needed. One that is invalid gives nil.
	Tools map[string]func() *schema.Schema
	// Effect, if set, gives that of one of the Tools.
	Effect func(tool string) contracts.Effect
	// Callback, if set, gives that of one of the Tools, or nil.
	Callback func(tool string) *contracts.Callback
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
	for _, name := range slices.Sorted(maps.Keys(d.Triggers)) {
		c.trigger(name, d.Triggers[name])
	}
	if d.Auth != nil {
		c.grants(*d.Auth)
	}
	return c.found
}

type checker struct {
	Known
	// callable has the tools, the playbooks and the agents that can be called, and toolNames their names.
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
	for name, agent := range k.Agents {
		if agent.Description != "" {
			callable[name] = SchemaOf(contracts.Tool{Name: name, Parameters: json.RawMessage(toolnames.AgentParameters)})
		}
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
