// Package tenancy carries in a context whose rows may be read. The record enforces it, so no query has to remember it.
package tenancy

import "context"

// Scope is every tenant, one, or none. The zero value, which all background work has, is every tenant.
type Scope struct {
	// Confined says that only Tenant's rows are reached. The empty name stands for the rows that have no tenant.
	Confined bool
	Tenant   string
	// Unidentified says that nobody has found out yet who asks, so that no tenant's rows may be read.
	Unidentified bool
}

type scopeKey struct{}

// Of returns the scope of a context.
func Of(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}

// Nobody is how every HTTP request begins. A route that forgets to ask who calls then fails.
func Nobody(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, Scope{Unidentified: true})
}

// Only confines a context to one tenant. The caller must have checked that whoever asks may reach it.
func Only(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, scopeKey{}, Scope{Confined: true, Tenant: tenant})
}

// All lifts the scope. It is for the orchestrator's own work, of which the caller is shown nothing.
func All(ctx context.Context) context.Context {
	if Of(ctx) == (Scope{}) {
		return ctx
	}
	return context.WithValue(ctx, scopeKey{}, Scope{})
}

// Reaches reports whether a tenant's rows are within the scope.
func (s Scope) Reaches(tenant string) bool {
	return !s.Unidentified && (!s.Confined || s.Tenant == tenant)
}

// Key makes a name or a key one tenant's own. With no tenant it stays as it is, so what is stored under it is still found.
//
// The first byte is in no UTF-8 text, so no key without a tenant can pass for one with. A tenant has no line break.
func Key(tenant, key string) string {
	if tenant == "" {
		return key
	}
	return "\xff" + tenant + "\n" + key
}
