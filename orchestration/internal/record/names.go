package record

import (
	"context"
	"slices"
	"strings"

	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// tenantsNames begins the stored names of the scope's tenant. A name has no line break, so those of two tenants never meet.
func tenantsNames(ctx context.Context) string {
	if tenant := tenancy.Of(ctx).Tenant; tenant != "" {
		return tenant + "\n"
	}
	return ""
}

// NoteName stores that a name is a person's. A name that the issuer has given to someone new stops being its earlier holder's.
func (s *Store) NoteName(ctx context.Context, name, person string) error {
	name, person = tenantsNames(ctx)+name, tenancy.Key(tenancy.Of(ctx).Tenant, person)
	holders, err := all(ctx, s.Reader, column[string], "SELECT holder FROM names WHERE name = $1", name)
	if err != nil || slices.Contains(holders, digest(person)) {
		return err
	}
	return s.write(ctx, "INSERT INTO names (name, holder) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET holder = excluded.holder", name, digest(person))
}

// NamesOf returns all the names of a name's holder. There are none if it has never been noted.
func (r Reader) NamesOf(ctx context.Context, name string) ([]string, error) {
	names, err := all(ctx, r, column[string], "SELECT name FROM names WHERE holder = (SELECT holder FROM names WHERE name = $1) ORDER BY name", tenantsNames(ctx)+name)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], tenantsNames(ctx))
	}
	return names, err
}

// ForgetName undoes [Store.NoteName].
func (s *Store) ForgetName(ctx context.Context, name string) error {
	if !Storable(name) {
		return nil
	}
	return s.write(ctx, "DELETE FROM names WHERE name = $1", tenantsNames(ctx)+name)
}
