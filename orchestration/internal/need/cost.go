package need

import (
	"github.com/shopspring/decimal"

	"callyard.dev/callyard/orchestration/internal/state"
)

// DailyCost asks what an account has cost so far: for its user alone, or for all of the agent's. Other tasks may add to it at any moment.
type DailyCost struct {
	answeredBy[decimal.Decimal]
	state.Account
	OfUser bool
}

// TenantCost is [DailyCost] for all of a tenant's tasks, with any agent.
type TenantCost struct {
	answeredBy[decimal.Decimal]
	Tenant, Day string
}
