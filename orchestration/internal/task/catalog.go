package task

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/policy"
	"callyard.dev/callyard/orchestration/internal/record"
)

// policyName names the one list of rules. Their order matters, so they are versioned together.
const policyName = "policies"

// Define puts the given agents and policies in force, in place of the earlier ones.
func (s *Service) Define(ctx context.Context, agents map[string]Agent, rules []policy.Rule) error {
	named := map[string]any{}
	for name, agent := range agents {
		named[name] = agent
	}
	return s.Record.Define(ctx, map[record.Kind]map[string]any{
		record.KindAgent:  named,
		record.KindPolicy: {policyName: rules},
	})
}

// catalog reads definitions from the record, and keeps them: a version never changes.
type catalog struct{ versions sync.Map }

// definition decodes a version as Stored, and prepares it once.
func definition[Stored, Ready any](ctx context.Context, c *catalog, r record.Reader, ref record.Ref,
	prepare func(Stored) (Ready, error),
) (ready Ready, err error) {
	if known, ok := c.versions.Load(ref); ok {
		return known.(Ready), nil
	}
	source, err := r.Definition(ctx, ref)
	if err != nil {
		return ready, err
	}
	var stored Stored
	if err := json.Unmarshal(source, &stored); err != nil {
		return ready, err
	}
	if ready, err = prepare(stored); err == nil {
		c.versions.Store(ref, ready)
	}
	return ready, err
}

// tool is one version of a tool.
type tool struct {
	schema.Tool
	version int
}

func (c *catalog) tool(ctx context.Context, r record.Reader, name string, version int) (tool, error) {
	if own, ok := builtIns[name]; ok {
		return tool{Tool: own.Tool}, nil
	}
	compiled, err := definition(ctx, c, r, record.Ref{Kind: record.KindTool, Name: name, Version: version}, schema.NewTool)
	return tool{compiled, version}, err
}

func (c *catalog) currentTool(ctx context.Context, r record.Reader, name string) (tool, error) {
	ref, err := r.Current(ctx, record.KindTool, name)
	if errors.Is(err, contracts.NotFound) {
		return tool{}, contracts.Errorf(contracts.UnknownTool, "%v: no worker has registered it", err)
	} else if err != nil {
		return tool{}, err
	}
	return c.tool(ctx, r, name, ref.Version)
}

func (c *catalog) agent(ctx context.Context, r record.Reader, name string, version int) (agent, error) {
	found, err := definition(ctx, c, r, record.Ref{Kind: record.KindAgent, Name: name, Version: version}, compileAgent)
	found.version = version
	return found, err
}

func (c *catalog) currentAgent(ctx context.Context, r record.Reader, name string) (agent, error) {
	ref, err := r.Current(ctx, record.KindAgent, name)
	if errors.Is(err, contracts.NotFound) {
		others, _ := r.AllCurrent(ctx, record.KindAgent)
		return agent{}, contracts.Errorf(contracts.UnknownAgent, "%v; the agents are %q", err, sortedNames(others))
	} else if err != nil {
		return agent{}, err
	}
	return c.agent(ctx, r, name, ref.Version)
}

func (c *catalog) policy(ctx context.Context, r record.Reader) (policy.Policy, error) {
	ref, err := r.Current(ctx, record.KindPolicy, policyName)
	if err != nil {
		return policy.Policy{}, err
	}
	return definition(ctx, c, r, ref, policy.Compile)
}

func sortedNames(refs []record.Ref) []string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Name
	}
	slices.Sort(names)
	return names
}
