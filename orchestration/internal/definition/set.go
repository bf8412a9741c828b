package definition

import (
	"iter"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// Set is the definitions and the pauses that were in force at one moment. It never changes.
type Set struct {
	// Generation differs between sets that the record has given, unless they are the same.
	Generation string
	versions   map[Kind]map[string]*Version
	pauses     map[string][]api.Pause // by tenant
}

// NewSet puts the versions in force.
func NewSet(versions ...*Version) Set {
	s := Set{versions: map[Kind]map[string]*Version{}}
	for _, v := range versions {
		if s.versions[v.Kind] == nil {
			s.versions[v.Kind] = map[string]*Version{}
		}
		s.versions[v.Kind][v.Name] = v
	}
	return s
}

// Find returns the version that is in force under a name, or nil.
func (s Set) Find(kind Kind, name string) *Version { return s.versions[kind][name] }

// Exactly returns the version that ref names if it is in force, or nil.
func (s Set) Exactly(ref Ref) *Version {
	if v := s.Find(ref.Kind, ref.Name); v != nil && v.Ref == ref {
		return v
	}
	return nil
}

// All returns the versions of one kind, in no order.
func (s Set) All(kind Kind) iter.Seq[*Version] { return maps.Values(s.versions[kind]) }

// Names returns the names of the given kinds, sorted, and each once.
func (s Set) Names(kinds ...Kind) (names []string) {
	for _, kind := range kinds {
		names = slices.AppendSeq(names, maps.Keys(s.versions[kind]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Tool returns a worker's tool.
func (s Set) Tool(name string) (Tool, error) {
	if v := s.Find(KindTool, name); v != nil {
		return v.Tool()
	} else if s.Find(KindAgent, name) != nil {
		return Tool{}, contracts.Errorf(contracts.UnknownTool, "there is no tool %q: that is an agent, which only another agent can call", name)
	}
	return Tool{}, contracts.Errorf(contracts.UnknownTool, "there is no tool %q: no worker has registered it", text.Clip(name, 200))
}

// PlaybookOrTool returns what a caller means by the name. The orchestrator's
// file may give a playbook the name of a tool that was registered before.
func (s Set) PlaybookOrTool(name string) (Tool, error) {
	if v := s.Find(KindPlaybook, name); v != nil {
		return v.Tool()
	}
	return s.Tool(name)
}

// ToolOrPlaybook returns what a step means by the name. A playbook that has taken a tool's name may still call that tool.
func (s Set) ToolOrPlaybook(name string) (Tool, error) {
	if s.Find(KindTool, name) != nil {
		return s.Tool(name)
	}
	return s.PlaybookOrTool(name)
}

// Agent returns an agent.
func (s Set) Agent(name string) (CompiledAgent, error) {
	if v := s.Find(KindAgent, name); v != nil {
		return v.Agent()
	}
	return CompiledAgent{}, contracts.Errorf(contracts.UnknownAgent, "there is no agent %q; the agents are %q", text.Clip(name, 100), s.Names(KindAgent))
}

// Trigger returns a trigger.
func (s Set) Trigger(name string) (trigger.Compiled, error) {
	if v := s.Find(KindTrigger, name); v != nil {
		return compiledAs[trigger.Compiled](v)
	}
	return trigger.Compiled{}, contracts.Errorf(contracts.NotFound, "there is no trigger %q; the triggers are %q", text.Clip(name, 100), s.Names(KindTrigger))
}

// Policy returns the rules, of which there may be none.
func (s Set) Policy() (policy.Policy, error) {
	if v := s.Find(KindPolicy, PolicyName); v != nil {
		return compiledAs[policy.Policy](v)
	}
	return policy.Policy{}, nil
}

// Totals returns them by name.
func (s Set) Totals() (totals []policy.CompiledTotal, _ error) {
	for _, name := range s.Names(KindTotal) {
		total, err := compiledAs[policy.CompiledTotal](s.Find(KindTotal, name))
		if err != nil {
			return nil, err
		}
		totals = append(totals, total)
	}
	return totals, nil
}
