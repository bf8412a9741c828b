// Package access says who a caller is, and what their roles allow.
package access

import (
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
)

// Right is something that a route needs.
type Right string

// The rights.
const (
	Submit          Right = "submit"
	ReadTasks       Right = "read tasks"
	ReadRequests    Right = "read requests"
	Decide          Right = "decide requests"
	Answer          Right = "answer for a task's user"
	Audit           Right = "audit"
	Erase           Right = "erase"
	ReadDefinitions Right = "read definitions"
	EditPlaybooks   Right = "change playbooks"
	Configure       Right = "change agents and policies"
	ReadCatalog     Right = "list tools and agents"
	Evaluate        Right = "run evaluations"
	Pause           Right = "pause or resume calls"
	ReadOverview    Right = "read the overview"
	ListLocks       Right = "list locks"
	Cancel          Right = "cancel tasks"
	Connect         Right = "manage users' connections"
	UseMCP          Right = "submit calls by MCP"
	ReadCheckpoints Right = "read the checkpoints"
	ListKeys        Right = "list keys"
	CreateKeys      Right = "create keys or set their expiry"
	RevokeKeys      Right = "revoke keys"
	ListTokens      Right = "list end users' tokens"
	RevokeTokens    Right = "revoke end users' tokens"
)

// Reach is how far a right extends.
type Reach int

// Own covers the tasks that the caller submitted.
const (
	None Reach = iota
	Own
	All
)

// The built-in roles. Any other role means something only where a policy names it.
const (
	Submitter = "submitter"
	Approver  = "approver"
	Auditor   = "auditor"
	Editor    = "editor"
	Evaluator = "evaluator"
	Admin     = "admin"
)

var roles = map[string]map[Right]Reach{
	Submitter: {Submit: Own, UseMCP: Own, Cancel: Own, ReadTasks: Own, ReadRequests: Own, Answer: Own, Connect: All, ReadCatalog: All, ListTokens: Own, RevokeTokens: Own},
	Approver:  {ReadRequests: All, Decide: All, ReadCatalog: All},
	Auditor:   {ReadTasks: All, ReadRequests: All, Audit: All, ReadDefinitions: All, ReadCatalog: All, ReadCheckpoints: All, ListKeys: All, ReadOverview: All, ListLocks: All, ListTokens: All},
	Editor:    {EditPlaybooks: All, ReadDefinitions: All, ReadCatalog: All},
	Evaluator: {Evaluate: Own, ReadCatalog: All},
	Admin: {
		Submit: All, UseMCP: Own, ReadTasks: All, ReadRequests: All, Decide: All, Answer: All, Audit: All, Erase: All,
		ReadDefinitions: All, EditPlaybooks: All, Configure: All, ReadCatalog: All, Evaluate: All, Pause: All, Cancel: All, Connect: All,
		ReadCheckpoints: All, ListKeys: All, CreateKeys: All, RevokeKeys: All, ReadOverview: All, ListLocks: All, ListTokens: All, RevokeTokens: All,
	},
}

// operatorRights belong to no built-in role: a file or an issuer may already use any name, whose holders would silently gain them.
var operatorRights = map[Right]Reach{Pause: All, Cancel: All, ReadTasks: All, ReadCatalog: All, ReadOverview: All, ListLocks: All}

// BuiltInRoles names the roles that give rights.
func BuiltInRoles() []string { return slices.Sorted(maps.Keys(roles)) }

// Principal is an authenticated caller.
type Principal struct {
	Name  string   `json:"name"`
	Roles []string `json:"roles"`
	// Tenant confines the principal to that tenant's tasks. With none, the roles reach those of every tenant.
	Tenant string `json:"tenant,omitempty"`
	Grant
	// Aliases are the names under which the issuer's tokens have shown this person.
	Aliases []string `json:"-"`
	// Hints are what else their token calls them. A person may be able to choose those, so they can bar a vote, and never give a right.
	Hints []string `json:"-"`
	// EndUser is set for the holder of an end user's token. Name is then the backend's that has minted it.
	EndUser *EndUser `json:"-"`
	// Via is [ViaSlack] for someone who has come that way.
	Via string `json:"-"`
	// everyRole is for the one user of an orchestrator without authentication.
	everyRole bool
	// operator says that one of the roles is among [Config.Operators].
	operator bool
	// namesTenant says that Tenant is the one that the request names, and that the principal has none.
	namesTenant bool
	// mcpUser says that one is among [MCP.Users].
	mcpUser bool
}

// Grant narrows what a principal may submit. Once either list is given, whatever is in neither is refused.
type Grant struct {
	Agents policy.Patterns `json:"agents,omitempty"`
	// Tools are those that may be called with no model.
	Tools policy.Patterns `json:"tools,omitempty"`
}

func (g Grant) narrowed() bool { return g.Agents != nil || g.Tools != nil }

// MayAsk reports whether tasks may be given to the agent.
func (g Grant) MayAsk(agent string) bool { return !g.narrowed() || g.Agents.Match(agent) }

// MayCall reports whether the tool may be called with no model.
func (g Grant) MayCall(tool string) bool { return !g.narrowed() || g.Tools.Match(tool) }

// Has reports whether the principal has a role. Being an admin gives no other.
func (p Principal) Has(role string) bool { return p.everyRole || slices.Contains(p.Roles, role) }

// OnlyRoles are the roles that a request for the principal may ask for. With none, it may ask for any.
func (p Principal) OnlyRoles() []string {
	if p.everyRole {
		return nil
	}
	return p.Roles
}

// Needs fails unless the principal has one of the rights, however narrowly.
func (p Principal) Needs(rights ...Right) error {
	if slices.ContainsFunc(rights, func(right Right) bool { return p.Reach(right) != None }) {
		return nil
	}
	if slices.ContainsFunc(rights, p.barredByTenant) {
		return contracts.Errorf(contracts.Forbidden, "%s, and only a caller with no tenant may %s", p.whoseTenant(), rights[0])
	}
	return contracts.Errorf(contracts.Forbidden, "%s has no role that may %s", p.Name, append(rights, "do this")[0])
}

// Reaches reports whether a right extends to a task with the given submitter.
func (p Principal) Reaches(right Right, submitter string) bool {
	return p.Reach(right) == All || p.Reach(right) == Own && p.Is(submitter)
}

// OnlySubmitters are the names to whose tasks a list must be confined. With none, it has everyone's.
func (p Principal) OnlySubmitters(right Right) []string {
	if p.Reach(right) == All {
		return nil
	}
	return p.names()
}

// Reach returns the widest reach that any of the principal's roles gives a right.
func (p Principal) Reach(right Right) (reach Reach) {
	if p.EndUser != nil {
		return endUserRights[right]
	}
	if p.barredByTenant(right) {
		return None
	}
	if p.operator {
		reach = operatorRights[right]
	}
	if p.mcpUser {
		reach = max(reach, mcpUserRights[right])
	}
	for _, role := range p.Roles {
		reach = max(reach, roles[role][right])
	}
	return reach
}

// Temporal is who a decision counts for that was signalled straight to a workflow.
const Temporal = "temporal"
