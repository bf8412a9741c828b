package config

import (
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/access"
)

// checkTenant refuses one that is written and empty, as from a variable that is not set. That would stand for all tenants.
func checkTenant(source *configfile.File, at configfile.Path, tenant string) {
	if err := access.CheckTenant(tenant); err != nil {
		source.Faultf(at, "%v", err)
	} else if tenant == "" && source.Has(at) {
		source.Faultf(at, "is empty; name a tenant, or leave it out for all of them")
	}
}

func checkTenantsInAuth(source *configfile.File, auth access.Config) {
	for i, key := range auth.Keys {
		if key.Tenant != "" && slices.ContainsFunc(auth.Keys, func(other access.Key) bool { return other.Name == key.Name && other.Tenant == "" }) {
			source.Warnf(configfile.Path{"auth", "keys", i, "name"}, "is also that of a key with no tenant, so within %q the two own each other's tasks", key.Tenant)
		}
	}
	at := configfile.Path{"auth", "oidc"}
	switch {
	case auth.OIDC == nil || auth.OIDC.TenantClaim != "":
	case source.Has(at.To("tenant_claim")):
		source.Faultf(at.To("tenant_claim"), "is empty; name a claim, or leave it out to let every token reach all tenants")
	case auth.OIDC.AllTenants != nil:
		source.Faultf(at.To("all_tenants"), "lists values of a claim, so it needs tenant_claim")
	case slices.ContainsFunc(auth.Keys, func(key access.Key) bool { return key.Tenant != "" }):
		source.Warnf(at, "has no tenant_claim, so the holder of any token reaches every tenant; name the claim, and list its values for your own staff in all_tenants")
	}
}
