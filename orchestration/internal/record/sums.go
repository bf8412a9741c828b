package record

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Sums lists where a total stands, for one key of the scope's tenant if that is given. The cursor is a key's digest.
func (r Reader) Sums(ctx context.Context, total state.Total, window time.Duration, key string, page Page) (api.List[api.Total], error) {
	type row struct {
		keyDigest, tenant string
		amount            decimal.Decimal
		key, expired      sql.NullString
	}
	var cutOff time.Time
	if window > 0 {
		cutOff = Now().Add(-window)
	}
	f := filter{args: []any{micros(cutOff)}}
	f.add("name =", total.Name)
	f.add("basis =", total.Basis)
	f.add("key_digest >", page.Cursor)
	if key != "" {
		f.add("key_digest =", sumOf(total, tenancy.Of(ctx).Tenant, key).keyDigest)
	}
	f.useTenantIndex(ctx, "s")
	rows, err := all(ctx, r, func(r *row) []any { return []any{&r.keyDigest, &r.tenant, &r.amount, &r.key, &r.expired} }, `SELECT key_digest, tenant, amount,
		(SELECT doc FROM total_keys k WHERE k.key_digest = s.key_digest LIMIT 1),
		(SELECT string_agg(amount, ' ') FROM total_entries e WHERE e.name = s.name AND e.basis = s.basis AND e.key_digest = s.key_digest AND at <= $1)
		FROM total_sums s`+f.clause("key_digest", page), f.args...)
	found := paged(rows, page, func(r row) string { return r.keyDigest })
	list := api.List[api.Total]{Items: []api.Total{}, Next: found.Next}
	for _, r := range found.Items {
		for expired := range strings.FieldsSeq(r.expired.String) {
			r.amount = r.amount.Sub(decimal.RequireFromString(expired))
		}
		item := api.Total{Name: total.Name, Tenant: r.tenant, Key: api.Text([]byte(r.key.String)), Value: api.Value(r.amount.String())}
		item.Forgotten = !r.key.Valid && r.keyDigest != sumOf(total, r.tenant, "").keyDigest
		if !r.amount.IsZero() {
			list.Items = append(list.Items, item)
		}
	}
	return list, err
}
