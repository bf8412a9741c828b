package lint

import (
	"fmt"
	"slices"

	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/toolnames"
)

func (a Agent) has(tool string) bool { return glob.Any(a.Tools, tool) }

func (c Catalog) agentsWith(tool string) (names []string) {
	for _, agent := range c.Agents {
		if agent.has(tool) {
			names = append(names, agent.Name)
		}
	}
	return names
}

// names returns those of the tools and playbooks, once each.
func (c Catalog) names() []string {
	names := slices.Clone(c.playbooks)
	for _, tool := range c.Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c Catalog) checkCounts(limit int) (findings []Finding) {
	names := c.names()
	for _, agent := range c.Agents {
		count := 0
		for _, name := range names {
			if agent.has(name) && (!slices.Contains(agent.Tools, toolnames.FindTools) || glob.Any(agent.Pinned, name)) {
				count++
			}
		}
		if count > limit {
			findings = append(findings, Finding{
				Rule: "too_many_tools", Place: agent.Place, Agent: agent.Name,
				Problem: fmt.Sprintf("agent %q has too many tools: %d, and the limit is %d", agent.Name, count, limit),
				Mend:    "Narrow its patterns to the tools that it needs, give it find_tools, or split it into several agents. --max-tools sets the limit.",
			})
		}
	}
	return findings
}
