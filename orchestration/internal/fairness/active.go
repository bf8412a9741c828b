package fairness

import (
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	// takenPerFree is how many active tasks a tenant may have for each place that it leaves free.
	// So one alone gets three quarters of the limit, and however many are busy, a newcomer finds room.
	takenPerFree = 3
	recountAfter = 250 * time.Millisecond
)

// activeTasks estimates how many tasks need attention. Parked tasks do not count, so
// one tool's backlog or a full inbox turns nobody away.
type activeTasks struct {
	most int
	// byTenant has the tasks with no tenant under "".
	byTenant  map[string]int
	countedAt time.Time
}

func (a *activeTasks) isStale(now time.Time) bool { return now.Sub(a.countedAt) > recountAfter }

func (a *activeTasks) recount(ctx context.Context, from record.Reader, hasTenants bool, now time.Time) error {
	rest, err := from.CountActive(ctx)
	byTenant := map[string]int{}
	if err == nil && hasTenants {
		byTenant, err = from.CountActiveByTenant(ctx)
	}
	if err != nil {
		return err
	}
	for _, tasks := range byTenant {
		rest -= tasks
	}
	byTenant[""] = max(rest, 0) // tasks may have woken between the two counts
	a.byTenant, a.countedAt = byTenant, now
	return nil
}

// free counts the places that are left for a tenant. Waking a parked task needs no leave, so another
// may be past its share. That surplus turns nobody else away.
func (a *activeTasks) free(tenant string) int {
	free, largestShare := a.most, max(a.most*takenPerFree/(takenPerFree+1), 1)
	for other, tasks := range a.byTenant {
		if other != tenant {
			tasks = min(tasks, largestShare)
		}
		free -= tasks
	}
	return free
}

// hasItsShare reports whether one more task would leave too few places for other tenants.
func (a *activeTasks) hasItsShare(tenant string) bool {
	own := a.byTenant[tenant]
	return own > 0 && own+1 > takenPerFree*(a.free(tenant)-1)
}

// crowds reports whether a tenant is far past its share, as new work alone cannot take it.
func (a *activeTasks) crowds(tenant string) bool {
	own := a.byTenant[tenant]
	return own > a.most/8 && own > 2*takenPerFree*a.free(tenant)
}
