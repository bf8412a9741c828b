package query

import (
	"context"

	"callyard.dev/callyard/contracts/api"
)

// Pauses returns those that hold, oldest first.
func (s *Service) Pauses(ctx context.Context) ([]api.Pause, error) { return s.record.Pauses(ctx) }
