package config

import (
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// stepChecker warns of the arguments that a tool is sure to refuse.
type stepChecker struct {
	source  *configfile.File
	inForce definition.Set
	agents  []definition.Agent
}

func (c stepChecker) playbook(at configfile.Path, p playbook.Playbook) {
	bound := c.boundFor(p.Name)
	for i, step := range p.Steps {
		c.invocation(at.To("steps", i), step.Invocation, bound)
		if step.Undo != nil {
			c.invocation(at.To("steps", i, "undo"), *step.Undo, bound)
		}
	}
}

// boundFor returns the arguments that the playbook's agents bind. While no agent has it, any of them may.
func (c stepChecker) boundFor(name string) map[string]bool {
	has := func(agent definition.Agent) bool { return agent.Tools.Match(name) }
	taken, bound := slices.ContainsFunc(c.agents, has), map[string]bool{}
	for _, agent := range c.agents {
		if taken && !has(agent) {
			continue
		}
		for path := range agent.Bind {
			argument, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
			bound[path], bound[argument] = true, true
		}
	}
	return bound
}

func (c stepChecker) invocation(at configfile.Path, invocation playbook.Invocation, bound map[string]bool) {
	tool, builtIn := builtin.Find(invocation.Call)
	if builtIn {
		bound = nil
	} else {
		tool, _ = c.inForce.ToolOrPlaybook(invocation.Call)
	}
	template := references.Template{
		Tool: tool.Name, Schema: tool.Schema, Args: invocation.Args, Bound: bound,
		IfMissing: "add it to args, or bind it in the agent that has this playbook",
	}
	for _, mistake := range template.Mistakes() {
		if !mistake.Refused { // which playbookTools refuses in any file
			c.source.Warnf(at.To("args").To(mistake.Below...), "%s", mistake.Text)
		}
	}
}
