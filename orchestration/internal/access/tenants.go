package access

import (
	"cmp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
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
