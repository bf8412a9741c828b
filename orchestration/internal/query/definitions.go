package query

import (
	"context"
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// InForce returns the definitions that are in force.
func (s *Service) InForce(ctx context.Context) (definition.Set, error) {
	return s.catalog.InForce(ctx, s.record.Reader)
}

// Applied returns who put each agent, the policies and each playbook in force.
func (s *Service) Applied(ctx context.Context) ([]api.Definition, error) {
	return s.record.InForce(ctx)
}

// History returns each application of an object with its content, newest first.
func (s *Service) History(ctx context.Context, kind definition.Kind, name string) ([]api.Definition, error) {
	return s.record.History(ctx, kind, name)
}

// Definition returns the JSON that ref names.
func (s *Service) Definition(ctx context.Context, ref definition.Ref) (json.RawMessage, error) {
	return s.record.Definition(ctx, ref)
}

// Agents lists the agents by name.
func (s *Service) Agents(ctx context.Context) (api.List[api.Agent], error) {
	list := api.List[api.Agent]{Items: []api.Agent{}}
	inForce, err := s.InForce(ctx)
	for _, name := range inForce.Names(definition.KindAgent) {
		agent, err := inForce.Agent(name)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, api.Agent{
			Name: name, Version: agent.Version, Description: agent.Description, Model: agent.Model, Tools: append([]string{}, agent.Tools...), PinnedTools: agent.PinnedTools,
		})
	}
	return list, err
}
