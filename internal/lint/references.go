package lint

import (
	"cmp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/schema"
)

// definitions are those of one file, or a server's agents.
type definitions struct {
	references.Definitions
	place func(path ...any) Place
}

// checkReferences holds the names in each file against all the files.
func (c Catalog) checkReferences() (findings []Finding) {
	known := references.Known{Tools: map[string]func() *schema.Schema{}, SomeTools: c.Partial}
	effects := map[string]contracts.Effect{}
	for _, tool := range c.Tools {
		known.Tools[tool.Name], effects[tool.Name] = references.SchemaOf(tool.Tool), cmp.Or(tool.Effect, contracts.Write)
	}
	known.Effect = func(tool string) contracts.Effect { return effects[tool] }
	for _, d := range c.definitions {
		known.Definitions = known.With(d.Definitions)
	}
	known.SomeAgents = len(known.Agents) == 0
	for _, d := range c.definitions {
		for _, m := range append(known.CheckNesting(d.Definitions), known.Check(d.Definitions)...) {
			finding := Finding{Rule: m.Rule, Place: d.place(m.At...), Problem: m.Problem, Mend: m.Mend}
			if m.At[0] == "agents" {
				finding.Agent, _ = m.At[1].(string)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// CheckAgentsHere has the agents' patterns checked, for a server that does not give its own warnings.
func (c *Catalog) CheckAgentsHere() {
	agents := map[string]references.Agent{}
	for _, agent := range c.Agents {
		agents[agent.Name] = references.Agent{Tools: agent.Tools, Description: agent.Description}
	}
	c.definitions = append(c.definitions, definitions{references.Definitions{Agents: agents}, func(...any) Place { return Place{} }})
}

func (t Tool) checkSensitive(compiled *schema.Schema) (findings []Finding) {
	// A server's tool also has the names that policy adds, which are checked with the policy.
	if t.File == "" {
		return nil
	}
	for _, m := range references.CheckTool(t.Tool, compiled) {
		findings = append(findings, Finding{Rule: m.Rule, Place: t.Place, Tool: t.Name, Problem: m.Problem, Mend: m.Mend})
	}
	return findings
}
