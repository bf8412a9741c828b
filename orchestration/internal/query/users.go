package query

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// OneUser confines a context so that a user's name stands for one person. For a caller who sees every tenant, that is the user
// who has none. If only tenants have such a user, it fails: an empty answer would say that nothing is stored of them.
func (s *Service) OneUser(ctx context.Context, user string) (context.Context, error) {
	if user == "" || tenancy.Of(ctx) != (tenancy.Scope{}) {
		return ctx, nil
	}
	tenants, err := s.record.TenantsOfUser(ctx, user)
	if len(tenants) > 0 && !slices.Contains(tenants, "") {
		err = contracts.Errorf(contracts.Invalid, "name the tenant of the user %q, who has tasks or connections in these: %q", text.Clip(user, 100), tenants)
	}
	return tenancy.Only(ctx, ""), err
}
