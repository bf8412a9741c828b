package access

import (
	"cmp"
	"context"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const maxTenantBytes = 256

// CheckTenant fails unless the name can be a tenant's. The empty name stands for no tenant.
func CheckTenant(name string) error {
	if len(name) > maxTenantBytes || name != text.Line(name) {
		return contracts.Errorf(contracts.Invalid, "a tenant is a line of text of at most %d bytes", maxTenantBytes)
	}
	return nil
}

// TenantFor returns the tenant for which the principal acts, in a request that names one or does not.
func (p Principal) TenantFor(named string) (string, error) {
	if p.Tenant != "" && named != "" && named != p.Tenant {
		return "", contracts.Errorf(contracts.Forbidden, "%s belongs to the tenant %q, and may not name another", p.Name, p.Tenant)
	}
	return cmp.Or(p.Tenant, named), CheckTenant(named)
}

// Scope confines a context to the rows that the principal may reach. Every way in calls it as soon as it knows who asks.
func (p Principal) Scope(ctx context.Context) context.Context {
	if p.Tenant == "" {
		return tenancy.All(ctx)
	}
	return tenancy.Only(ctx, p.Tenant)
}

// sharedRights are over what all tenants share. Even reading is among them, since a policy or a trigger may name other customers.
var sharedRights = []Right{ReadDefinitions, EditPlaybooks, Configure}

func (p Principal) barredByTenant(right Right) bool {
	return p.Tenant != "" && slices.Contains(sharedRights, right)
}
