package query

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

// UsageFilter says how usage is added up.
type UsageFilter = record.UsageFilter

// Usage lists what models have used.
func (s *Service) Usage(ctx context.Context, by UsageFilter, page Page) (api.List[api.UsageTotal], error) {
	ctx, err := s.OneUser(ctx, by.User)
	if err != nil {
		return api.List[api.UsageTotal]{}, err
	}
	return s.record.Usage(ctx, by, page)
}
