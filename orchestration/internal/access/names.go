package access

import (
	"cmp"
	"context"
	"slices"
)

// One person can have several names, since an issuer may put another sub in an API token than in an ID token.
// Stored tasks, votes and the users' policies carry those names, so none is replaced: they are linked.

// Names keeps which names are one person's, where every replica finds it. Each tenant has its own, which the context's scope selects.
type Names interface {
	NoteName(ctx context.Context, name, person string) error
	NamesOf(ctx context.Context, name string) ([]string, error)
}

func (p Principal) names() []string {
	if slices.Contains(p.Aliases, p.Name) {
		return p.Aliases
	}
	return append([]string{p.Name}, p.Aliases...)
}

// Is reports whether a name is one of the principal's.
func (p Principal) Is(name string) bool { return slices.Contains(p.names(), name) }

// MayBe reports whether a name may stand for the principal. It is for rules that ask for someone else.
func (p Principal) MayBe(name string) bool {
	return p.Is(name) || slices.Contains(p.Hints, name)
}

// Complete returns the principal with all the names that are known to be theirs, and with the rights that the file gives to their roles.
func (a *Authenticator) Complete(ctx context.Context, p Principal) (_ Principal, err error) {
	p.operator, p.mcpUser = slices.ContainsFunc(a.Operators, p.Has), a.MCP.IsUser(p)
	if a.OIDC != nil {
		p.Aliases, err = a.names.NamesOf(p.Scope(ctx), p.Name)
	}
	p.Hints = append(slices.Clip(p.Hints), a.namesInSlack(p)...)
	return p, err
}

// personOf returns the id that all of a person's tokens share. Other issuers
// use oid and uid for other things, such as an organization, so neither counts alone.
func personOf(claims map[string]any) string {
	value := func(name string) string {
		written, _ := claims[name].(string)
		return written
	}
	switch {
	case value("oid") != "" && value("tid") != "": // Entra, whose sub differs for each application
		return value("oid")
	case value("uid") != "" && value("cid") != "": // an Okta access token, whose uid is the sub of the ID token
		return value("uid")
	}
	return value("sub")
}

// linkName notes whose name a verified token carries, and returns the principal with all of theirs.
func (a *Authenticator) linkName(ctx context.Context, p Principal, claims map[string]any) (Principal, error) {
	person := cmp.Or(personOf(claims), p.Name)
	// These find a vote from before its name was noted: Okta's ID token has the login, which is the sub of its access token.
	p.Hints = []string{person}
	if login, _ := claims["preferred_username"].(string); login != "" {
		p.Hints = append(p.Hints, login)
	}
	if err := a.names.NoteName(p.Scope(ctx), p.Name, a.OIDC.Issuer+" "+person); err != nil {
		return Principal{}, err
	}
	return a.Complete(ctx, p)
}
