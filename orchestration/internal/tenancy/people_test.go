package tenancy_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestErasingAUserSparesTheirNamesakes(t *testing.T) {
	r, acme, globex := startShop(t)
	ofAcme, ofGlobex := call(r, acme, "find", `{}`, toTheEnd), call(r, globex, "find", `{}`, toTheEnd)
	_, err := r.EraseUser(r.Ctx, "ada")
	assert.ErrorContains(t, err, `name the tenant of the user "ada", who has tasks or connections in these: ["acme" "globex"]`)

	call(r, r.Client, "find", `{}`, toTheEnd)
	for _, by := range []*client.Client{r.Client, r.ForTenant("acme")} {
		assert.Len(t, testreplica.All(r, by.Export(r.Ctx, "ada")), 1)
		erased, err := by.EraseUser(r.Ctx, "ada")
		require.NoError(t, err)
		assert.Equal(t, 1, erased.Tasks)
	}
	assert.True(t, r.Must(acme.Task(r.Ctx, ofAcme.ID)).Erased)
	assert.False(t, r.Must(globex.Task(r.Ctx, ofGlobex.ID)).Erased)
	assert.Zero(t, testreplica.All(r, acme.Verify(r.Ctx, ofAcme.ID))[0].AlteredAt)
}

func TestCancellingByUserOrTenant(t *testing.T) {
	r, acme, globex := startShop(t)
	ofAcme, _, ofNone := call(r, acme, "slow", `{}`), call(r, globex, "slow", `{}`), call(r, r.Client, "slow", `{}`)
	for id, which := range map[string]api.CancelTasks{ofNone.ID: {User: "ada"}, ofAcme.ID: {Tenant: "acme"}} {
		cancelled := testreplica.All(r, r.CancelTasks(r.Ctx, which))
		require.Len(t, cancelled, 1)
		assert.Equal(t, id, cancelled[0].ID)
	}
}

func TestAUsersDailyBudgetIsTheirOwn(t *testing.T) {
	r, acme, globex := startShop(t)
	ask := func(by *client.Client) api.Status {
		asked := api.NewTask{Agent: "thrifty", NewMessage: api.NewMessage{Input: "hello"}, Origin: api.Origin{User: "ada"}}
		return r.Must(by.Submit(r.Ctx, asked, toTheEnd)).Status
	}
	assert.Equal(t, []api.Status{api.Completed, api.Completed, api.Failed}, []api.Status{ask(acme), ask(globex), ask(acme)})

	used := func(by *client.Client, filter client.UsageFilter) (rows []string) {
		for _, total := range testreplica.All(r, by.Usage(r.Ctx, filter)) {
			rows = append(rows, fmt.Sprintf("%s/%s %d", total.Tenant, total.Key, total.Replies))
		}
		return rows
	}
	assert.ElementsMatch(t, []string{"acme/ada 1", "globex/ada 1"}, used(r.Client, client.UsageFilter{By: "user"}))
	assert.Equal(t, []string{"/acme 1", "/globex 1"}, used(r.Client, client.UsageFilter{By: "tenant"}))
	assert.Equal(t, []string{"/thrifty 1"}, used(acme, client.UsageFilter{User: "ada"}))
}

func TestATokenHasTheTenantOfItsClaim(t *testing.T) {
	idp := issuer.Start(t)
	r := testreplica.Start(t, fmt.Sprintf("auth: {oidc: {issuer: %q, audience: %s, tenant_claim: org, all_tenants: [staff]}}", idp.URL, issuer.Audience), scripted.AsTold)
	r.AddTool("find", contracts.Read)
	as := func(claims issuer.Claims) *client.Client {
		claims["roles"] = "submitter"
		return r.As(idp.Token(claims))
	}
	for tenant, claimed := range map[string]any{"acme": "acme", "globex": []string{"globex"}, "4711": 4711, "": "staff"} {
		assert.Equal(t, tenant, call(r, as(issuer.Claims{"org": claimed}), "find", `{}`).Tenant)
	}
	for _, claimed := range []any{nil, "", " ", "a\nb", true, 1.5, 1 << 60, []string{}, []string{"acme", "staff"}, map[string]any{"id": "acme"}} {
		_, err := as(issuer.Claims{"org": claimed}).Tool(r.Ctx, "find")
		assert.ErrorIs(t, err, contracts.Unauthenticated, "%v", claimed)
	}

	// In acme, dana and d1 are one person's names. In globex they are two people's.
	named := func(tenant, name, person string) *client.Client {
		return as(issuer.Claims{"org": tenant, "sub": name, "oid": person, "tid": "directory"})
	}
	inAcme, inGlobex := call(r, named("acme", "dana", "1"), "find", `{}`), call(r, named("globex", "dana", "2"), "find", `{}`)
	r.Must(named("acme", "d1", "1").Task(r.Ctx, inAcme.ID))
	_, err := named("globex", "d1", "1").Task(r.Ctx, inGlobex.ID)
	assert.ErrorIs(t, err, contracts.NotFound)
}
