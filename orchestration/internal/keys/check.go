package keys

import (
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

const maxWordBytes = 256

func invalid(format string, args ...any) error {
	return contracts.Errorf(contracts.Invalid, format, args...)
}

func isWord(word string) bool {
	return word != "" && len(word) <= maxWordBytes && word == text.Line(word) && word == strings.TrimSpace(word)
}

func check(key api.NewKey, auth access.Config) error {
	if !isWord(key.Name) || key.Name == access.Temporal {
		return invalid("name: must be a line of at most %d bytes with no space around it, and cannot be %q", maxWordBytes, access.Temporal)
	}
	for _, role := range key.Roles {
		if !isWord(role) {
			return invalid("roles: %q is not a role's name", text.Clip(role, maxWordBytes))
		}
	}
	if withRights := auth.RolesWithRights(); !slices.ContainsFunc(withRights, access.Principal{Roles: key.Roles}.Has) {
		return invalid("roles: needs one of %s", strings.Join(withRights, ", "))
	}
	for _, pattern := range slices.Concat(key.Agents, key.Tools) {
		if !isWord(pattern) || !glob.Valid(pattern) {
			return invalid("agents, tools: %q is neither a name nor a glob", text.Clip(pattern, maxWordBytes))
		}
	}
	return access.CheckTenant(key.Tenant)
}

func checkExpiry(at time.Time) error {
	if !at.IsZero() && (!at.After(time.Now()) || at.UTC().Year() > 9999) {
		return invalid("expires_at: must lie between now and the year 9999; to end a key now, revoke it")
	}
	return nil
}

// checkWithin keeps an admin who is narrowed to some agents or tools from handing out more than they have.
func checkWithin(by access.Principal, key api.NewKey) error {
	if by.Agents == nil && by.Tools == nil {
		return nil
	}
	if key.Agents == nil && key.Tools == nil || !covers(by.Agents, key.Agents) || !covers(by.Tools, key.Tools) {
		return contracts.Errorf(contracts.Forbidden, "%s has only the agents %q and the tools %q, so the key must be narrowed to those or fewer", by.Name, by.Agents, by.Tools)
	}
	for _, role := range key.Roles {
		if !by.Has(role) && !slices.Contains(access.BuiltInRoles(), role) {
			return contracts.Errorf(contracts.Forbidden, "%s is narrowed, and may not give the role %q, which they do not have", by.Name, role)
		}
	}
	return nil
}

// covers takes a glob only as it stands in own, or under *. That one glob matches another's text proves nothing: ? matches *.
func covers(own, wanted []string) bool {
	return slices.Contains(own, "*") || !slices.ContainsFunc(wanted, func(pattern string) bool {
		return !slices.Contains(own, pattern) && (strings.ContainsAny(pattern, `*?[\`) || !glob.Any(own, pattern))
	})
}
