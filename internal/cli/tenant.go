package cli

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
)

// tenantFlag has a command act for one tenant. It reads no variable, which could narrow a pause or a bill unseen.
type tenantFlag struct {
	Tenant *string `env:"-" placeholder:"NAME" help:"Act for this tenant alone. It is for a key that has none."`
}

// AfterApply is called by kong before the command runs.
func (t *tenantFlag) AfterApply(g *globals) error {
	if t.Tenant != nil && *t.Tenant == "" {
		return errors.New("--tenant cannot be empty") // a script's unset variable must not reach every tenant
	}
	g.tenant = orEmpty(t.Tenant)
	return nil
}

// printWithTenants is [printList], with a column for the tenant if any item has one.
func printWithTenants[T any](g *globals, items iter.Seq2[T, error], limit int, heading string, tenantOf func(T) string, row func(T) []any) error {
	all, err := collect(items, limit)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all, func(item T) bool { return tenantOf(item) != "" }) {
		return printTable(g, all, heading, row)
	}
	return printTable(g, all, strings.Replace(heading, "\t", "\tTENANT\t", 1), func(item T) []any {
		return slices.Insert(row(item), 1, any(cmp.Or(tenantOf(item), "-")))
	})
}
