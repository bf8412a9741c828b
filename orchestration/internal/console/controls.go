package console

import (
	"slices"
	"strings"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/access"
)

// Each route needs what the API's route for the same needs.
func (c *console) controlRoutes() routes {
	return routes{
		"GET /controls":              c.needs(access.ReadCatalog, c.pauseList),
		"GET /controls/banner":       c.needs(access.ReadCatalog, bannerAlone),
		"GET /controls/pauses/new":   c.needs(access.Pause, c.newPausePage),
		"POST /controls/pauses":      c.needs(access.Pause, c.pause),
		"GET /controls/pauses/{id}":  c.needs(access.Pause, c.resumePage),
		"POST /controls/pauses/{id}": c.needs(access.Pause, c.resume),

		"GET /controls/cancel":  c.needsOrEvaluates(access.Cancel, c.cancelManyPage),
		"POST /controls/cancel": c.needsOrEvaluates(access.Cancel, c.cancelMany),

		"GET /controls/triggers":              c.needs(access.ReadDefinitions, c.triggerList),
		"GET /controls/triggers/{name}":       c.needs(access.ReadDefinitions, c.triggerPage),
		"GET /controls/triggers/{name}/fire":  c.needs(access.Configure, c.firePage),
		"POST /controls/triggers/{name}/fire": c.needs(access.Configure, c.fire),

		"GET /controls/totals": c.needs(access.Audit, c.actingForTenant(c.totalList)),
		"GET /controls/locks":  c.needs(access.ListLocks, c.actingForTenant(c.lockList)),

		"GET /controls/keys":              c.needs(access.ListKeys, c.keyList),
		"GET /controls/keys/new":          c.needs(access.CreateKeys, c.newKeyPage),
		"POST /controls/keys":             c.needs(access.CreateKeys, c.createKey),
		"GET /controls/keys/{id}/expiry":  c.needs(access.CreateKeys, c.keyPage("keyexpiry", "Set a key's expiry")),
		"POST /controls/keys/{id}/expiry": c.needs(access.CreateKeys, c.expireKey),
		"GET /controls/keys/{id}/revoke":  c.needs(access.RevokeKeys, c.keyPage("keyrevoke", "Revoke a key")),
		"POST /controls/keys/{id}/revoke": c.needs(access.RevokeKeys, c.revokeKey),

		"GET /controls/tokens":              c.needs(access.ListTokens, c.actingForTenant(c.tokenList)),
		"GET /controls/tokens/{id}/revoke":  c.needs(access.RevokeTokens, c.revokeTokenPage),
		"POST /controls/tokens/{id}/revoke": c.needs(access.RevokeTokens, c.revokeToken),
	}
}

var controlTabs = []section{
	{Name: "Pauses", Path: "/controls", rights: []access.Right{access.ReadCatalog}},
	{Name: "Cancel many", Path: "/controls/cancel", rights: []access.Right{access.Cancel, access.Evaluate}},
	{Name: "Triggers", Path: "/controls/triggers", rights: []access.Right{access.ReadDefinitions}},
	{Name: "Totals", Path: "/controls/totals", rights: []access.Right{access.Audit}},
	{Name: "Locks", Path: "/controls/locks", rights: []access.Right{access.ListLocks}},
	{Name: "Keys", Path: "/controls/keys", rights: []access.Right{access.ListKeys}},
	{Name: "User tokens", Path: "/controls/tokens", rights: []access.Right{access.ListTokens}},
}

// ControlTabs are those that the viewer may open, with the one at the path marked.
func (v viewer) ControlTabs(path string) []section { return v.mayOpen(controlTabs, path) }

// namesIn reads names that commas or line breaks separate. It returns nil for none.
func namesIn(written, what string, most int) (names []string, _ error) {
	for _, name := range strings.FieldsFunc(written, func(r rune) bool { return r == ',' || r == '\n' }) {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		if len(names) > most {
			return nil, contracts.Errorf(contracts.Invalid, "name at most %d %s", most, what)
		}
	}
	// No names mean all, which a stray comma must not be taken for.
	if names == nil && strings.TrimSpace(written) != "" {
		return nil, contracts.Errorf(contracts.Invalid, "the field for the %s has commas and no name", what)
	}
	return names, nil
}

// These are the limits that the API's schemas set.
const (
	maxPatterns         = 1000
	maxRoles            = 100
	maxReasonCharacters = 1000
)

func (r *pageRequest) reasonGiven() (string, error) {
	reason := strings.TrimSpace(r.field("reason"))
	if utf8.RuneCountInString(reason) > maxReasonCharacters {
		return "", contracts.Errorf(contracts.Invalid, "the reason may have %d characters", maxReasonCharacters)
	}
	return reason, nil
}
