package fairness

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/time/rate"

	"callyard.dev/callyard/orchestration/internal/state"
)

// flood admits a tenant's tasks until one is refused.
func (a *activeTasks) flood(tenant string) int {
	for !a.hasItsShare(tenant) && a.free(tenant) > 0 {
		a.byTenant[tenant]++
	}
	return a.byTenant[tenant]
}

func TestEachTenantThatFloodsLeavesRoomForTheNext(t *testing.T) {
	active := activeTasks{most: 1000, byTenant: map[string]int{}}
	assert.Equal(t, 750, active.flood("a"))
	assert.False(t, active.crowds("a"))
	assert.Equal(t, 187, active.flood("b"))
	assert.Equal(t, 47, active.flood("c"))

	small := activeTasks{most: 2, byTenant: map[string]int{}}
	assert.Equal(t, []int{1, 1, 0}, []int{small.flood("a"), small.flood("b"), small.flood("c")})
}

func TestTenantsThatKeepSubmittingEndWithEqualShares(t *testing.T) {
	active := activeTasks{most: 1000, byTenant: map[string]int{}}
	for range 100 {
		for n := range 5 {
			tenant := fmt.Sprint(n)
			active.byTenant[tenant] -= active.byTenant[tenant] / 10
			active.flood(tenant)
		}
	}
	for _, tasks := range active.byTenant {
		assert.InDelta(t, 187, tasks, 10)
	}
	assert.Positive(t, active.flood("newcomer"))
}

func TestTasksThatWakePastTheLimitTurnOnlyTheirOwnTenantAway(t *testing.T) {
	active := activeTasks{most: 1000, byTenant: map[string]int{"a": 10_000}}
	assert.True(t, active.hasItsShare("a"))
	assert.True(t, active.crowds("a"))
	assert.Equal(t, 187, active.flood("b"))
	assert.False(t, active.crowds("b"))
}

func TestARateAllowsAMinutesWorthAtOnceAndThenFillsEvenly(t *testing.T) {
	r, now := rates{buckets: map[string]*rate.Limiter{}}, time.Unix(1e9, 0)
	for range 3 {
		assert.Zero(t, r.wait("a", now))
		r.count("a", 3, now)
	}
	assert.InDelta(t, 20, r.wait("a", now).Seconds(), 0.001)
	assert.InDelta(t, 5, r.wait("a", now.Add(15*time.Second)).Seconds(), 0.001)
	assert.Zero(t, r.wait("a", now.Add(21*time.Second)))
	assert.Zero(t, r.wait("b", now))

	r.count("b", 3, now.Add(time.Hour))
	assert.Len(t, r.buckets, 1, "a tenant that has gone quiet is forgotten")
}

func TestOffersDoubleUntilSomeWait(t *testing.T) {
	assert.Equal(t, 16, offersFor(state.QueueLoad{}, 8, 0))
	assert.Equal(t, 10, offersFor(state.QueueLoad{Offered: 10}, 1, 2), "no more are added while some wait")
	assert.Equal(t, offersOfABacklog, offersFor(state.QueueLoad{Offered: 1}, 1, 1))
	assert.Equal(t, offersOfABacklog, offersFor(state.QueueLoad{}, 1, 10_000), "another's offers leave a tenant its own")
}
