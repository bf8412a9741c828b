package access

import "callyard.dev/callyard/contracts"

// MayManageConnections fails for a principal that is narrowed to some agents or tools. Every agent uses a user's token,
// so whoever stores one chooses the account that all of them write to.
func (p Principal) MayManageConnections() error {
	if p.narrowed() {
		return contracts.Errorf(contracts.Forbidden,
			"%s is narrowed to some agents or tools, so it may only complete the consents that its own tasks wait for", p.Name)
	}
	return nil
}

// IsUser reports whether the principal is the person whom a task of the tenant has as its user.
func (p Principal) IsUser(tenant, user string) bool {
	return p.everyRole || p.Tenant == tenant && p.Is(user)
}
