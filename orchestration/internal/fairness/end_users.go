package fairness

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// AdmitEndUser counts one submission with an end user's token, or refuses it. All of a user's tokens count together.
func (g *Gate) AdmitEndUser(tenant, user string, perMinute int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	who, now := tenancy.Key(tenant, user), time.Now()
	if wait := g.userRates.wait(who, now); wait > 0 {
		refusal := contracts.Errorf(contracts.Overloaded, "this user is past %d submissions a minute; try again shortly", perMinute)
		refusal.RetryAfter = wait
		return counted("end_user", refusal)
	}
	g.userRates.count(who, perMinute, now)
	return nil
}
