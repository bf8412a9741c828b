package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Each tenant's key is its name, and has every right.
const chaosTenants = `
auth:
  keys:
    - {name: test, key: secret, roles: [admin]}
    - {name: acme, key: acme, roles: [admin], tenant: acme}
    - {name: globex, key: globex, roles: [admin], tenant: globex}
limits: {tenants: {globex: {running_calls: 2}, initech: {running_calls: 2}}}
`

// tenantOf gives all the users of an account one tenant, since totals and locks are a tenant's own. A third have none.
func tenantOf(user int) string { return []string{"acme", "globex", ""}[user/usersPerAccount%3] }

// as returns the client with a tenant's key.
func as(tenant string, to *client.Client) *client.Client {
	if tenant == "" {
		return to
	}
	return &client.Client{Server: to.Server, Key: tenant, HTTP: to.HTTP}
}

// askAsAnother tries to read and to change a task with the key of a tenant that is not its own.
func (c *chaos) askAsAnother(ctx context.Context, task api.Task) {
	other := "acme"
	if task.Tenant == other {
		other = "globex"
	}
	tries := map[string]func(*client.Client) (any, error){
		"read":     func(to *client.Client) (any, error) { return to.Task(ctx, task.ID) },
		"continue": func(to *client.Client) (any, error) { return to.Send(ctx, task.ID, api.NewMessage{Input: "hi"}) },
		"cancel":   func(to *client.Client) (any, error) { return to.Cancel(ctx, task.ID) },
		"erase":    func(to *client.Client) (any, error) { return to.Erase(ctx, task.ID) },
	}
	for _, wait := range task.WaitingFor {
		if wait.Request != "" {
			tries["decide for"] = func(to *client.Client) (any, error) { return to.Decide(ctx, wait.Request, approve) }
		}
	}
	for verb, try := range tries {
		_, err := retryUntilAnswered(ctx, c, func(to *client.Client) (any, error) { return try(as(other, to)) })
		if !errors.Is(err, contracts.NotFound) && ctx.Err() == nil {
			c.breaches.Store(fmt.Sprintf("%s was to %s %s of %q, and was told: %v", other, verb, task.ID, task.Tenant, err), true)
		}
	}
}

// queueBacklog gives a third tenant calls, most of which stay withheld until release is called.
func (c *chaos) queueBacklog() (release func()) {
	_, release = c.hold("bulk")
	for n := range 20 {
		c.backlog = append(c.backlog, c.must(retryUntilAnswered(c.ctx, c, func(to *client.Client) (api.Task, error) {
			return to.Call(c.ctx, api.NewCall{Tool: "bulk", Origin: api.Origin{Tenant: "initech"}}, client.IdempotencyKey(fmt.Sprint("bulk/", n)))
		})).ID)
	}
	require.Positive(c.t, c.withheldCalls())
	return release
}

func (c *chaos) checkTenants(tasks []string, violated func(format string, args ...any)) {
	for _, id := range c.backlog {
		if task := c.must(c.Task(c.ctx, id)); task.Status != api.Completed {
			violated("%s of the backlog is %s (%v)", id, task.Status, task.Error)
		}
	}
	for breach := range c.breaches.Range {
		violated("%s", breach)
	}
	for _, tenant := range []string{"acme", "globex"} {
		var submitted, listed []string
		for n, id := range tasks {
			if tenantOf(n) == tenant {
				submitted = append(submitted, id)
			}
		}
		for _, task := range all(c.world, as(tenant, c.Client).Tasks(c.ctx, client.TaskFilter{})) {
			listed = append(listed, task.ID)
		}
		slices.Sort(submitted)
		if slices.Sort(listed); !slices.Equal(listed, submitted) {
			violated("%s has submitted %v, and its key lists %v", tenant, submitted, listed)
		}
	}
}

func (c *cluster) withheldCalls() int {
	return int(c.numbers("SELECT count(*) FROM calls WHERE withheld_at IS NOT NULL")[0])
}
