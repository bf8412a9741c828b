package state

import (
	"time"

	"callyard.dev/callyard/contracts/api"
)

// Used is what one reply has used, and whom that counts for.
type Used struct {
	api.Usage
	Account
	Model string
}

// Account is whom a task's use of models counts for, on one day.
type Account struct{ Day, Agent, User, Tenant string }

// evaluations is the agent that they count for, so that they use up no real agent's or user's budget.
const evaluations = "(evaluation)"

// Account returns the task's at a time. Days are those of UTC.
func (t Task) Account(at time.Time) Account {
	account := Account{at.UTC().Format(time.DateOnly), t.Agent, t.User, t.Tenant}
	if t.Evaluation != nil {
		account.Agent, account.User = evaluations, ""
	}
	return account
}
