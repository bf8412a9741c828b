package config

import (
	"maps"
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/fairness"
)

func (c checker) limitsOfTenants(limits fairness.Limits) {
	c.limitsOfTenant(configfile.Path{"limits", "each_tenant"}, limits.EachTenant)
	for _, name := range slices.Sorted(maps.Keys(limits.Tenants)) {
		at := configfile.Path{"limits", "tenants", name}
		if err := access.CheckTenant(name); err != nil {
			c.source.Faultf(at, "%v", err)
		} else if name == "" {
			c.source.Faultf(at, "needs a tenant's name; the tasks that have no tenant are held only to limits.active_tasks")
		}
		c.limitsOfTenant(at, limits.Tenants[name])
	}
}

func (c checker) limitsOfTenant(at configfile.Path, limits fairness.TenantLimits) {
	// Some would write 0 for no limit, and others to shut a tenant out.
	atLeastOne := func(key string, most *int) {
		if most != nil && *most < 1 {
			c.source.Faultf(at.To(key), "must be at least 1")
		}
	}
	atLeastOne("active_tasks", limits.ActiveTasks)
	atLeastOne("submissions_per_minute", limits.SubmissionsPerMinute)
	atLeastOne("running_calls", limits.RunningCalls)
	checkAmount(c.source, at.To("daily_cost"), "an amount", limits.DailyCost)
	for _, name := range slices.Sorted(maps.Keys(c.models)) {
		if limits.DailyCost != "" && c.models[name].Price == nil {
			c.source.Faultf(at.To("daily_cost"), "limits the cost, and model %q has no price; give it one, which may be {input: 0, output: 0}", name)
		}
	}
}
