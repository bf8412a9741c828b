package config

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// playbookTools holds a playbook against the tools that are registered.
func (c checker) playbookTools(at configfile.Path, p playbook.Playbook, inForce definition.Set) {
	if inForce.Find(definition.KindTool, p.Name) != nil {
		c.source.Faultf(at.To("name"), "is that of a tool")
	}
	for i, step := range p.Steps {
		c.invocation(at.To("steps", i), step.Invocation, inForce)
		if step.Undo != nil {
			c.invocation(at.To("steps", i, "undo"), *step.Undo, inForce)
		}
		if step.Model == nil {
			continue
		}
		for j, name := range step.Model.Tools {
			if inForce.Find(definition.KindTool, name) == nil && inForce.Find(definition.KindPlaybook, name) != nil {
				c.source.Faultf(at.To("steps", i, "model", "tools", j), "is a playbook, which a step's model is not offered; call it in a step of its own")
			} else if contracts.ValidToolName(name) && name != toolnames.FindTools {
				c.invocation(at.To("steps", i, "model", "tools", j), playbook.Invocation{Call: name}, inForce)
			}
		}
	}
}

func (c checker) invocation(at configfile.Path, invocation playbook.Invocation, inForce definition.Set) {
	if invocation.Call == "" {
		return
	}
	tool, builtIn := builtin.Find(invocation.Call)
	if !builtIn {
		var err error
		if tool, err = inForce.ToolOrPlaybook(invocation.Call); errors.Is(err, contracts.UnknownTool) {
			c.source.Faultf(at.To("call"), "%v; %s", err, toolAdvice(invocation.Call, inForce))
		}
		if err != nil {
			return // a playbook that does not compile has its own faults
		}
	}
	var arguments map[string]any
	_ = json.Unmarshal(invocation.Args, &arguments) // one expression may give them all
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if tool.Schema.Refuses(name) {
			c.source.Faultf(at.To("args", name), "%s has no such parameter; %s", invocation.Call, correction(tool.Schema.Meant(name), "remove it"))
		}
	}
}

func toolAdvice(name string, inForce definition.Set) string {
	switch {
	case strings.Contains(name, "{{"):
		return "call takes a name and no expression, so write a step with when for each tool"
	case inForce.Find(definition.KindAgent, name) != nil:
		return "write a step with model, and list the tools there that it needs"
	}
	return correction(text.Closest(name, inForce.Names(definition.KindTool, definition.KindPlaybook)), "start its worker first")
}

// withPlaybooks lets the playbooks of one file call each other.
func withPlaybooks(inForce definition.Set, playbooks []playbook.Playbook) definition.Set {
	var versions []*definition.Version
	for _, kind := range []definition.Kind{definition.KindTool, definition.KindAgent, definition.KindPlaybook} {
		versions = slices.AppendSeq(versions, inForce.All(kind))
	}
	for _, p := range playbooks {
		if p.Name != "" {
			versions = append(versions, definition.NewVersion(definition.Ref{Kind: definition.KindPlaybook, Name: p.Name}, jsonx.Must(p)))
		}
	}
	return definition.NewSet(versions...)
}

func correction(meant, otherwise string) string {
	if meant == "" {
		return otherwise
	}
	return "did you mean " + meant + "?"
}
