package query

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
)

// maxToolVersions bounds a page, since a definition may be large, and each is compared with another.
const maxToolVersions = 20

// ToolVersions lists what workers have registered, newest first, each with what differs from the one before. A retired tool keeps its versions.
func (s *Service) ToolVersions(ctx context.Context, tool string, page Page) (api.List[api.ToolVersion], error) {
	page.Limit = min(page.Limit, maxToolVersions)
	list, following, err := s.record.ToolVersions(ctx, tool, page)
	if err != nil || len(list.Items) == 0 {
		return list, s.orUnknownTool(ctx, tool, err)
	}
	for i, earlier := range slices.Concat(list.Items[1:], following) {
		if list.Items[i].Difference, err = configfile.Difference(jsonx.Must(earlier.Definition), jsonx.Must(list.Items[i].Definition)); err != nil {
			return list, err
		}
	}
	return list, nil
}

// ToolWorkers lists those that serve a tool.
func (s *Service) ToolWorkers(ctx context.Context, tool string, page Page) (api.List[api.ToolWorker], error) {
	list, err := s.record.ToolWorkers(ctx, tool, page)
	if len(list.Items) == 0 {
		err = s.orUnknownTool(ctx, tool, err)
	}
	return list, err
}

// ToolFailures lists a tool's failed attempts in the tasks that a principal may read, the newest task's first.
func (s *Service) ToolFailures(ctx context.Context, by access.Principal, tool string, page Page) (api.List[api.ToolFailure], error) {
	if err := by.Needs(access.ReadTasks); err != nil {
		return api.List[api.ToolFailure]{}, err
	}
	list, err := s.record.ToolFailures(ctx, tool, by.OnlySubmitters(access.ReadTasks), page)
	if len(list.Items) == 0 {
		err = s.orUnknownTool(ctx, tool, err)
	}
	return list, err
}

// orUnknownTool keeps an empty list from passing for good news about a misspelt name.
func (s *Service) orUnknownTool(ctx context.Context, tool string, err error) error {
	if err == nil {
		_, err = s.Tool(ctx, tool)
	}
	return err
}
