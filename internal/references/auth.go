package references

import (
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/configfile"
)

// Auth is who has which roles and grants. It holds no secret.
type Auth struct {
	Keys []Key
	OIDC *struct {
		Roles map[string][]string
		Grant
	}
	Temporal struct{ Roles []string }
	// InSlack are the people who vote there, by its ids.
	InSlack map[string]Key `json:",omitempty"`
}

// Key is whom an API key stands for.
type Key struct {
	Name  string
	Roles []string
	Grant
}

// Grant is what a caller may submit to.
type Grant struct{ Agents, Tools []string }

// Approval is who must approve.
type Approval struct {
	Role   string
	Quorum int
	// Escalate has the role that may decide too, after a time.
	Escalate *Approval
}

// deciding are the built-in roles that may decide a request.
var deciding = []string{"approver", "admin"}

func (c *checker) grants(auth Auth) {
	check := func(at configfile.Path, owner string, grant Grant) {
		c.agentPatterns(at.To("agents"), owner, grant.Agents)
		c.toolPatterns(at.To("tools"), owner, grant.Tools, nil)
	}
	for i, key := range auth.Keys {
		check(configfile.Path{"auth", "keys", i}, fmt.Sprintf("key %q", key.Name), key.Grant)
	}
	if auth.OIDC != nil {
		check(configfile.Path{"auth", "oidc"}, "oidc", auth.OIDC.Grant)
	}
}

// approval reports one that can never be given.
func (c *checker) approval(at configfile.Path, approval Approval) {
	auth := c.Auth
	roles := auth.roles()
	// With no authentication the one user has every role, and an issuer's own roles could be any.
	if len(auth.Keys) == 0 && auth.OIDC == nil || auth.OIDC != nil && auth.OIDC.Roles == nil || slices.ContainsFunc(append(roles, approval.Role), unexpanded) {
		return
	}
	m := Mismatch{Rule: "no_approver", At: at.To("role")}
	switch voters := auth.voters(approval.Role); {
	case approval.Role != "" && !slices.Contains(roles, approval.Role):
		m.Mend = advice(closest(approval.Role, roles), "Give it to a key, or under oidc.roles.")
		c.report(m, "a policy asks for the role %q, which nobody has", approval.Role)
	case auth.OIDC != nil: // any number of people can sign in
	case voters == 0:
		m.Mend = "Give them the role approver too."
		c.report(m, "a policy asks for the role %q, and nobody who has it may approve", approval.Role)
	case voters < approval.Quorum:
		m.At, m.Mend = at.To("quorum"), "Lower the quorum, or add keys for more people."
		c.report(m, "a policy asks for %d approvals, and only %d can be given", approval.Quorum, voters)
	}
}

// holders are the keys, the users in Slack, and whoever signals a workflow.
func (a Auth) holders() []Key {
	signaller := Key{Name: "temporal", Roles: a.Temporal.Roles}
	if signaller.Roles == nil {
		signaller.Roles = []string{"approver"}
	}
	holders := append(slices.Clip(a.Keys), signaller)
	for _, id := range slices.Sorted(maps.Keys(a.InSlack)) {
		holders = append(holders, a.InSlack[id])
	}
	return holders
}

func (a Auth) roles() (roles []string) {
	for _, holder := range a.holders() {
		roles = append(roles, holder.Roles...)
	}
	if a.OIDC != nil {
		for _, value := range slices.Sorted(maps.Keys(a.OIDC.Roles)) {
			roles = append(roles, a.OIDC.Roles[value]...)
		}
	}
	return roles
}

// voters counts the people who may decide a request that needs the role. Keys of the same name are one person's.
func (a Auth) voters(role string) int {
	names := map[string]bool{}
	for _, holder := range a.holders() {
		has := func(role string) bool { return slices.Contains(holder.Roles, role) }
		if slices.ContainsFunc(deciding, has) && (role == "" || has(role)) {
			names[holder.Name] = true
		}
	}
	return len(names)
}
