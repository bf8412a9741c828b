package round

import (
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// Usable lists, in no order, the tools and playbooks in force that the request's agent may use. A playbook's step may use no playbook.
func (r Request) Usable(inForce definition.Set) (usable []*definition.Version) {
	return r.usableOf(inForce, r.Agent.Tools.Match)
}

func (r Request) usableOf(inForce definition.Set, wanted func(name string) bool) (usable []*definition.Version) {
	for version := range inForce.All(definition.KindTool) {
		if wanted(version.Name) && (!r.MayNest() || inForce.Find(definition.KindPlaybook, version.Name) == nil) {
			usable = append(usable, version)
		}
	}
	for version := range inForce.All(definition.KindPlaybook) {
		if r.MayNest() && wanted(version.Name) {
			usable = append(usable, version)
		}
	}
	return usable
}

// MayNest reports whether the conversation is offered playbooks and agents.
func (r Request) MayNest() bool { return r.Under == "" || r.Task.Steps[r.Under].Delegated }

// offerTools names the version of each tool that the model may call. Of those that share
// a name, an evaluation's own tool comes first, then an agent, and then a playbook.
func (r Request) offerTools(inForce definition.Set) {
	event, shown := r.Event, r.shown(inForce)
	event.Tools, event.Playbooks, event.Agents = map[string]int{}, map[string]int{}, r.agents(inForce)
	event.InlineTools = maps.Clone(r.Task.EvaluationOrZero().Tools)
	for name := range event.InlineTools {
		delete(event.Agents, name)
	}
	for _, version := range r.usableOf(inForce, shown) {
		switch _, inline := event.InlineTools[version.Name]; {
		case inline || event.Agents[version.Name] != 0:
		case version.Kind == definition.KindPlaybook:
			event.Playbooks[version.Name] = version.Version
		default:
			event.Tools[version.Name] = version.Version
		}
	}
	maps.DeleteFunc(event.InlineTools, func(name string, _ int) bool { return !shown(name) })
	if event.Bare {
		return
	}
	for _, name := range builtin.Offered(r.Agent.Agent, r.Task) {
		if name != toolnames.FindTools || r.searches(inForce) {
			event.Tools[name] = 0
		}
	}
	event.ClientTools = r.clientTools(inForce)
}

func (r Request) searches(inForce definition.Set) bool {
	const name = toolnames.FindTools
	_, inline := r.Task.EvaluationOrZero().Tools[name]
	return slices.Contains(r.Agent.Tools, name) && !inline && inForce.Find(definition.KindTool, name) == nil && inForce.Find(definition.KindPlaybook, name) == nil
}

// shown says which tools are in the prompt. An agent that searches sees those that are pinned, demanded or found.
func (r Request) shown(inForce definition.Set) func(name string) bool {
	if r.Event.Bare || !r.searches(inForce) {
		return r.Agent.Tools.Match
	}
	named := slices.Concat(r.Task.ConversationUnder(r.Under).Found, r.Agent.MustSucceed, []string{r.Event.ToolChoice.Tool})
	return func(name string) bool {
		return (slices.Contains(named, name) || r.Agent.PinnedTools.Match(name)) && r.Agent.Tools.Match(name)
	}
}

// agents are offered by their full names only: a glob was not written with them in mind.
func (r Request) agents(inForce definition.Set) map[string]int {
	versions := map[string]int{}
	for _, name := range r.Agent.Tools {
		if version := inForce.Find(definition.KindAgent, name); version != nil && r.MayNest() {
			if agent, _ := version.Agent(); agent.Description != "" {
				versions[name] = version.Version
			}
		}
	}
	return versions
}

// Offered lists the tools that a request offers, in no order. A built-in tool has the version 0.
func Offered(event *api.ModelRequest) (refs []definition.Ref) {
	add := func(kind definition.Kind, versions map[string]int) {
		for name, version := range versions {
			refs = append(refs, definition.Ref{Kind: kind, Name: name, Version: version})
		}
	}
	add(definition.KindTool, event.Tools)
	add(definition.KindPlaybook, event.Playbooks)
	add(definition.KindAgent, event.Agents)
	add(definition.KindInlineTool, event.InlineTools)
	add(definition.KindClientTool, event.ClientTools)
	return refs
}
