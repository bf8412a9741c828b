package lifecycle

import (
	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

// countUsage charges the task, its agent and its user for a reply, and returns the usage with its cost.
func (c *change) countUsage(x round.Exchange, reply *api.ModelReply) api.Usage {
	used, counted := usage.Priced(reply.Usage, x.Event.Model.Price), x.ForBudget(reply)
	c.task.Usage = usage.Add(c.task.Usage, used)
	c.task.Spent.Tokens += counted.InputTokens + counted.OutputTokens
	if counted.Cost != "" {
		c.task.Spent.Cost = usage.Number(usage.Amount(c.task.Spent.Cost).Add(usage.Amount(counted.Cost)))
	}
	if used != (api.Usage{}) {
		c.out.Used = append(c.out.Used, state.Used{Usage: used, Account: c.task.Account(c.env.Now), Model: x.Event.Model.Name})
	}
	return used
}

// checkDailyBudgets says which of them forbids another round, if one does. An evaluation is held only to its tenant's.
func (c *change) checkDailyBudgets(budget definition.Budget) error {
	if err := c.checkTenantBudget(); err != nil || c.task.Evaluation != nil {
		return err
	}
	for _, daily := range round.DailyBudgets(budget) {
		spent, err := need.Get(&c.asker, need.DailyCost{Account: c.task.Account(c.env.Now), OfUser: daily.OfUser})
		if err != nil {
			return err
		}
		if err := daily.Check(*c.task, c.withOwnReplies(spent)); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) checkTenantBudget() error {
	if c.env.TenantBudget == "" {
		return nil
	}
	spent, err := need.Get(&c.asker, need.TenantCost{Tenant: c.task.Tenant, Day: c.task.Account(c.env.Now).Day})
	if err != nil {
		return err
	}
	return round.CheckTenantCost(c.task.Tenant, c.withOwnReplies(spent), c.env.TenantBudget, c.env.Now)
}

// withOwnReplies adds those of this change, which the record does not have yet.
func (c *change) withOwnReplies(spent decimal.Decimal) decimal.Decimal {
	for _, used := range c.out.Used {
		spent = spent.Add(usage.Amount(used.Cost))
	}
	return spent
}
