package eval

import (
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/toolnames"
)

// checkTools refuses a name that no tool has: a misspelt one under never would always pass.
func (s *Suite) checkTools(effects map[string]contracts.Effect) error {
	registered := slices.AppendSeq(toolnames.BuiltIn(), maps.Keys(effects))
	for _, c := range s.Cases {
		if c.leaderboard || c.unrunnable != nil {
			continue
		}
		known := slices.Clip(registered)
		for _, tool := range c.Tools {
			known = append(known, tool.Name)
		}
		for _, pattern := range c.toolsNamed() {
			if !slices.ContainsFunc(known, func(name string) bool { return glob.Match(pattern, name) }) {
				return fmt.Errorf("the case %q names %q, and there is no such tool or playbook. Start its worker once, or describe it under tools", c.Name, pattern)
			}
		}
		for _, name := range c.stateTools() {
			if effects[name] != contracts.Read {
				return fmt.Errorf("the case %q reads its state with %q, and no worker has registered a read tool of that name", c.Name, name)
			}
		}
	}
	return nil
}

func (c *Case) toolsNamed() []string {
	names := slices.Concat(c.Expect.tools(), c.Run)
	for _, result := range c.Results {
		names = append(names, result.Tool)
	}
	if c.tau2 != nil {
		for _, l := range c.tau2.labels {
			names = append(names, l.Name)
		}
	}
	return names
}

func (c *Case) stateTools() (names []string) {
	for _, pattern := range c.Expect.State {
		names = append(names, pattern.Tool)
	}
	if c.tau2 != nil && c.tau2.comparesState {
		names = append(names, c.tau2.stateTool)
	}
	return names
}
