// Package fairness keeps one tenant from starving another. A [Gate] decides whose new work is taken, and [Queues] whose calls workers get.
package fairness

import (
	"cmp"
	"encoding/json"
)

// Limits is the part "limits" of the orchestrator's file.
type Limits struct {
	ActiveTasks int                     `json:"active_tasks"`
	EachTenant  TenantLimits            `json:"each_tenant" doc:"What each tenant may use, unless tenants says otherwise."`
	Tenants     map[string]TenantLimits `json:"tenants" doc:"By a tenant's name, the limits that differ from each_tenant."`
}

// TenantLimits are one tenant's. What is left out has no limit.
type TenantLimits struct {
	ActiveTasks          *int        `json:"active_tasks" doc:"Its tasks that orchestrators work on at once, across all replicas."`
	SubmissionsPerMinute *int        `json:"submissions_per_minute" doc:"Its new tasks, messages and direct calls, on each replica."`
	DailyCost            json.Number `json:"daily_cost" doc:"What its requests to models may cost in one day of UTC."`
	RunningCalls         *int        `json:"running_calls" doc:"Its calls to any one tool that run at once. The others wait."`
}

// of returns a tenant's limits. The tasks that have no tenant have none.
func (l Limits) of(tenant string) TenantLimits {
	if tenant == "" {
		return TenantLimits{}
	}
	own, each := l.Tenants[tenant], l.EachTenant
	return TenantLimits{
		ActiveTasks:          cmp.Or(own.ActiveTasks, each.ActiveTasks),
		SubmissionsPerMinute: cmp.Or(own.SubmissionsPerMinute, each.SubmissionsPerMinute),
		DailyCost:            cmp.Or(own.DailyCost, each.DailyCost),
		RunningCalls:         cmp.Or(own.RunningCalls, each.RunningCalls),
	}
}

// DailyCost returns a tenant's budget, or "" if it has none.
func (l Limits) DailyCost(tenant string) json.Number { return l.of(tenant).DailyCost }
