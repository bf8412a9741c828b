package query

import (
	"context"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// toolList is the tools and playbooks in force, with the policy for them.
type toolList struct {
	inForce definition.Set
	rules   policy.Policy
}

func (s *Service) toolList(ctx context.Context) (list toolList, err error) {
	if list.inForce, err = s.InForce(ctx); err == nil {
		list.rules, err = list.inForce.Policy()
	}
	return list, err
}

func (l toolList) names() []string {
	return l.inForce.Names(definition.KindTool, definition.KindPlaybook)
}

// marked returns a tool as policy has it for a call with no agent.
func (l toolList) marked(name string) (definition.Tool, error) {
	tool, err := l.inForce.PlaybookOrTool(name)
	tool.Tool.Tool = admission.Marked(tool, l.inForce, l.rules, "")
	return tool, err
}

// Tools lists the registered tools and the playbooks by name, as policy has them.
func (s *Service) Tools(ctx context.Context, page Page) (api.List[api.Tool], error) {
	list := api.List[api.Tool]{Items: []api.Tool{}}
	tools, err := s.toolList(ctx)
	if err != nil {
		return list, err
	}
	for _, name := range tools.names() {
		if name <= page.Cursor {
			continue
		}
		if len(list.Items) == page.Limit {
			list.Next = list.Items[page.Limit-1].Name
			break
		}
		tool, err := s.viewTool(ctx, tools, name)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, tool)
	}
	return list, nil
}

// Tool returns one entry of [Service.Tools].
func (s *Service) Tool(ctx context.Context, name string) (api.Tool, error) {
	tools, err := s.toolList(ctx)
	if err != nil {
		return api.Tool{}, err
	}
	tool, err := s.viewTool(ctx, tools, name)
	if errors.Is(err, contracts.UnknownTool) {
		err = contracts.Errorf(contracts.NotFound, "%v", err)
	}
	return tool, err
}

func (s *Service) viewTool(ctx context.Context, tools toolList, name string) (api.Tool, error) {
	tool, err := tools.marked(name)
	if err != nil {
		return api.Tool{}, err
	}
	load, err := s.record.Load(ctx, name)
	return api.Tool{
		Tool: tool.Tool.Tool, Playbook: tool.Program != nil, Version: tool.Version,
		Workers: load.Workers, Queued: load.Queued, Running: load.Running,
	}, err
}

// Callable lists by name the tools and playbooks that a principal may call with no model, as policy has them.
func (s *Service) Callable(ctx context.Context, by access.Principal) (callable []schema.Tool, err error) {
	tools, err := s.toolList(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range tools.names() {
		if !by.MayCall(name) || tools.rules.AlwaysDenies(name, "") {
			continue
		}
		tool, err := tools.marked(name)
		if err != nil {
			return nil, err
		}
		callable = append(callable, tool.Tool)
	}
	return callable, nil
}
