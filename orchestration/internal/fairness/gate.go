package fairness

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/metrics"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/round"
)

// Gate holds new work to the limits of the installation and of its tenant.
type Gate struct {
	limits Limits
	// hasTenants is set once this replica knows of a task that has one. Until then there is nothing to share.
	hasTenants atomic.Bool

	mu     sync.Mutex
	active activeTasks
	rates  rates
	// userRates has end users where rates has tenants.
	userRates rates
}

// NewGate returns one replica's.
func NewGate(ctx context.Context, from record.Reader, limits Limits) (*Gate, error) {
	gate := &Gate{limits: limits, active: activeTasks{most: limits.ActiveTasks}, rates: rates{buckets: map[string]*rate.Limiter{}}}
	gate.userRates.buckets = map[string]*rate.Limiter{}
	hasTenants, err := from.HasTenants(ctx)
	gate.hasTenants.Store(hasTenants)
	return gate, err
}

// shares reports whether tenants share the installation, given that of a task in hand.
func (g *Gate) shares(tenant string) bool {
	if tenant != "" {
		g.hasTenants.Store(true)
	}
	return g.hasTenants.Load()
}

// Admit counts one submission to the transaction's task, or refuses it.
func (g *Gate) Admit(tx *record.Tx) error {
	tenant := tx.Task.Tenant
	own := g.limits.of(tenant)
	if err := g.checkCost(tx, own); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now() // the transactions' times are not in order
	if wait := g.rates.wait(tenant, now); wait > 0 {
		refusal := contracts.Errorf(contracts.Overloaded,
			"tenant %q is past its submissions_per_minute of %d; try again shortly", tenant, *own.SubmissionsPerMinute)
		refusal.RetryAfter = wait
		return counted("submissions_per_minute", refusal)
	}
	// The estimate only grows between counts, so it is checked before anyone is refused.
	if _, refusal := g.checkActive(tenant, own); refusal != nil || g.active.isStale(now) {
		if err := g.active.recount(tx.Context(), tx.Reader, g.shares(tenant), now); err != nil {
			return err
		}
	}
	if limit, refusal := g.checkActive(tenant, own); refusal != nil {
		return counted(limit, refusal)
	}
	g.active.byTenant[tenant]++
	if own.SubmissionsPerMinute != nil {
		g.rates.count(tenant, *own.SubmissionsPerMinute, now)
	}
	return nil
}

// checkCost spares a task that would fail at its first round. A direct call asks no model, and is let in.
func (g *Gate) checkCost(tx *record.Tx, own TenantLimits) error {
	if own.DailyCost == "" || tx.Task.Agent == "" {
		return nil
	}
	tenant := tx.Task.Tenant
	spent, err := tx.TenantCost(tx.Context(), tenant, tx.Task.Account(tx.Now).Day)
	if err == nil {
		err = round.CheckTenantCost(tenant, spent, own.DailyCost, tx.Now)
	}
	if errors.Is(err, contracts.BudgetExceeded) {
		return counted("daily_cost", err)
	}
	return err
}

// checkActive names the limit that one more active task would pass, if there is one.
func (g *Gate) checkActive(tenant string, own TenantLimits) (limit string, _ error) {
	switch tasks := g.active.byTenant[tenant]; {
	case own.ActiveTasks != nil && tasks >= *own.ActiveTasks:
		return "active_tasks", contracts.Errorf(contracts.Overloaded,
			"tenant %q is at its active_tasks of %d; try again shortly", tenant, *own.ActiveTasks)
	case g.shares(tenant) && g.active.hasItsShare(tenant):
		if tenant == "" {
			return "share", contracts.Errorf(contracts.Overloaded, "%d tasks with no tenant are active, which is their share of limits.active_tasks; try again shortly", tasks)
		}
		return "share", contracts.Errorf(contracts.Overloaded,
			"tenant %q has %d active tasks, which is its share of limits.active_tasks; try again shortly", tenant, tasks)
	case g.active.free(tenant) <= 0:
		return "installation", contracts.Errorf(contracts.Overloaded, "%d tasks are active, which is the limit; try again shortly", g.active.most)
	}
	return "", nil
}

// counted has no label for the tenant: callers can make up names, and metrics need no key.
func counted(limit string, refusal error) error {
	metrics.RefusedSubmissions.WithLabelValues(limit).Inc()
	return refusal
}
