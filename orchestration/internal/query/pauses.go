package query

import (
	"context"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
)

// Pauses returns those that hold for the principal's tenant, or all if there is none, oldest first.
// They are kept with the definitions, so every page of the console can afford to ask.
func (s *Service) Pauses(ctx context.Context, by access.Principal) ([]api.Pause, error) {
	inForce, err := s.InForce(ctx)
	pauses := slices.Clone(inForce.Pauses(by.Tenant))
	if by.Tenant == "" {
		pauses = inForce.EveryPause()
	}
	slices.SortFunc(pauses, func(a, b api.Pause) int { return strings.Compare(a.ID, b.ID) })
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
