package access

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const maxTenantBytes = 256

// CheckTenant fails unless the name can be a tenant's. The empty name stands for no tenant.
func CheckTenant(name string) error {
	if len(name) > maxTenantBytes || name != strings.TrimSpace(text.Line(name)) {
		return contracts.Errorf(contracts.Invalid, "a tenant is a line of text of at most %d bytes, with no space at either end", maxTenantBytes)
	}
	return nil
}

// TenantFor returns the tenant for which the principal acts, in a request that names one or does not.
func (p Principal) TenantFor(named string) (string, error) {
	if p.EndUser != nil && named != "" && named != p.Tenant {
		return "", contracts.Errorf(contracts.Forbidden, "an end user's token cannot name a tenant")
	}
	if p.Tenant != "" && named != "" && named != p.Tenant {
		return "", contracts.Errorf(contracts.Forbidden, "%s, and may not name another", p.whoseTenant())
	}
	return cmp.Or(p.Tenant, named), CheckTenant(named)
}

// ActingFor confines the principal to the tenant that a request names, if it names one.
func (p Principal) ActingFor(named string) (_ Principal, err error) {
	p.namesTenant = p.namesTenant || p.Tenant == "" && named != ""
	if p.Tenant, err = p.TenantFor(named); err != nil {
		return Principal{}, err
	}
	return p, nil
}

// BelongsToTenant is false for a principal who has no tenant, even while they act for one.
func (p Principal) BelongsToTenant() bool { return p.Tenant != "" && !p.namesTenant }

func (p Principal) whoseTenant() string {
	if p.namesTenant {
		return fmt.Sprintf("%s acts for the tenant %q in this request", p.Name, p.Tenant)
	}
	return fmt.Sprintf("%s belongs to the tenant %q", p.Name, p.Tenant)
}

// Scope confines a context to the rows that the principal may reach. Every way in calls it as soon as it knows who asks.
func (p Principal) Scope(ctx context.Context) context.Context {
	if p.Tenant == "" && p.EndUser == nil {
		return tenancy.All(ctx)
	}
	return tenancy.Only(ctx, p.Tenant)
}

// sharedRights are over what all tenants share. Even reading is among them, since a policy or a trigger may name other customers.
// Whoever can create keys can make up people, and so meet any quorum of the shared policy.
var sharedRights = []Right{ReadDefinitions, EditPlaybooks, Configure, ReadCheckpoints, CreateKeys}

func (p Principal) barredByTenant(right Right) bool {
	return p.Tenant != "" && slices.Contains(sharedRights, right)
}

// tenantOf fails for a token that names no tenant, which would otherwise reach them all.
func (o *OIDC) tenantOf(claims map[string]any) (string, error) {
	if o.TenantClaim == "" {
		return "", nil
	}
	claimed := claim(claims, o.TenantClaim)
	if list, _ := claimed.([]any); len(list) == 1 {
		claimed = list[0]
	}
	tenant, _ := claimed.(string)
	// A larger number has been rounded, and may have become another tenant's.
	if number, is := claimed.(float64); is && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		tenant = strconv.FormatInt(int64(number), 10)
	}
	switch {
	case tenant == "" || CheckTenant(tenant) != nil:
		return "", contracts.Errorf(contracts.Unauthenticated, "the token's claim %s is missing, or does not name exactly one tenant", o.TenantClaim)
	case slices.Contains(o.AllTenants, tenant):
		return "", nil
	}
	return tenant, nil
}
