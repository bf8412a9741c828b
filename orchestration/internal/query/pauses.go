package query

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// Pauses returns those that hold for the principal's tenant, or all if there is none, oldest first.
func (s *Service) Pauses(ctx context.Context, by access.Principal) ([]api.Pause, error) {
	pauses, err := s.record.Pauses(ctx)
	for i, pause := range pauses {
		if isAboveTenant(pause, by.Tenant) {
			pauses[i].By, pauses[i].Reason = "", "all tenants are paused"
		}
	}
	return pauses, err
}

// isAboveTenant reports whether a tenant is held by a pause of all tenants. It is not told the reason, which may name another.
func isAboveTenant(pause api.Pause, tenant string) bool {
	return pause.Tenant != tenant && tenant != ""
}
