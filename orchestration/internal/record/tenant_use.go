package record

import (
	"context"

	"github.com/shopspring/decimal"
)

// HasTenants reports whether any task has a tenant.
func (r Reader) HasTenants(ctx context.Context) (bool, error) {
	found, err := all(ctx, r, column[string], "SELECT tenant FROM tasks WHERE tenant <> '' ORDER BY tenant LIMIT 1")
	return len(found) > 0, err
}

// CountActiveByTenant is [Reader.CountActive] for each tenant that has such tasks.
func (r Reader) CountActiveByTenant(ctx context.Context) (map[string]int, error) {
	type count struct {
		tenant string
		tasks  int
	}
	counts, err := all(ctx, r, func(c *count) []any { return []any{&c.tenant, &c.tasks} },
		"SELECT tenant, count(*) FROM tasks WHERE driven AND tenant <> '' GROUP BY tenant")
	byTenant := make(map[string]int, len(counts))
	for _, c := range counts {
		byTenant[c.tenant] = c.tasks
	}
	return byTenant, err
}

// TenantCost answers [need.TenantCost].
func (r Reader) TenantCost(ctx context.Context, tenant, day string) (decimal.Decimal, error) {
	sum, err := one(ctx, r, "tenant", (*usageSum).fields,
		"SELECT "+sumOfUsage+" FROM model_usage WHERE tenant <> '' AND all_users = $1 AND day = $2 AND tenant = $3", true, day, tenant)
	return sum.cost(), err
}
