package httpapi

import "context"

// Tenanted is the parameter of a route that a caller with no tenant may confine to one. To embed it in the route's input is enough.
type Tenanted struct {
	Tenant string `query:"tenant" maxLength:"256" doc:"Act for this tenant alone. The default is the caller's, and only a caller who has none may name another."`
}

func (t Tenanted) namedTenant() string { return t.Tenant }

// confinedBy returns the context with the caller and the scope that a route's input leaves.
func confinedBy(ctx context.Context, input any) (_ context.Context, err error) {
	in, isTenanted := input.(interface{ namedTenant() string })
	if !isTenanted {
		return ctx, nil
	}
	by := callerOf(ctx)
	if by.Principal, err = by.ActingFor(in.namedTenant()); err != nil {
		return ctx, err
	}
	return by.Scope(context.WithValue(ctx, callerKey{}, by)), nil
}
