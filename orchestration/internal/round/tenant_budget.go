package round

import (
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/usage"
)

// CheckTenantCost fails once a tenant has spent its budget for the day. Like [DailyBudget.Check], it names no amounts.
func CheckTenantCost(tenant string, spent decimal.Decimal, most json.Number, now time.Time) error {
	if spent.LessThan(usage.Amount(most)) {
		return nil
	}
	const day = 24 * time.Hour
	refusal := contracts.Errorf(contracts.BudgetExceeded, "tenant %q has spent its daily_cost, which starts anew at 00:00 UTC", tenant)
	refusal.RetryAfter = now.Truncate(day).Add(day).Sub(now)
	return refusal
}
