package record

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
)

// sumID names one row of total_sums, and the entries that it adds up.
type sumID struct {
	state.Total
	keyDigest string
}

const ofSum = " WHERE name = $1 AND basis = $2 AND key_digest = $3"

// ofSumUnindexed is for a query by call. Given ofSum too, PostgreSQL may go through the index by key, and so through all of a busy key's entries.
const ofSumUnindexed = " WHERE name || '' = $1 AND basis || '' = $2 AND key_digest || '' = $3"

func (id sumID) with(more ...any) []any {
	return append([]any{id.Name, id.Basis, id.keyDigest}, more...)
}

func (id sumID) String() string { return "total " + id.Name + " " + id.keyDigest + " " + id.Basis }

// sum is a total for one key, under its lock. It is the only way in which entries change, so it always equals them.
type sum struct {
	*txn
	id             sumID
	amount, stored decimal.Decimal
}

func (t *txn) lockSum(id sumID) *sum {
	t.lockName(id.String())
	s := &sum{txn: t, id: id}
	s.amount = s.addUp("SELECT amount FROM total_sums"+ofSum, id.with()...)
	s.stored = s.amount
	return s
}

func (s *sum) addUp(query string, args ...any) decimal.Decimal {
	amounts, err := all(s.ctx, s.Reader, column[decimal.Decimal], query, args...)
	s.err = cmp.Or(s.err, err)
	return decimal.Sum(decimal.Zero, amounts...)
}

func (s *sum) removeCall(id string) { s.remove(ofSumUnindexed+" AND call_id = $4", id) }

func (s *sum) removeThrough(at time.Time) { s.remove(ofSum+" AND at <= $4", micros(at)) }

func (s *sum) remove(where string, value any) {
	s.amount = s.amount.Sub(s.addUp("DELETE FROM total_entries"+where+" RETURNING amount", s.id.with(value)...))
}

// add leaves a call that is in the sum as it is.
func (s *sum) add(entry state.Entry, task string) {
	if s.exec(`INSERT INTO total_entries (name, basis, key_digest, call_id, tool, amount, at) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		s.id.with(entry.Call, entry.Tool, entry.Amount.String(), micros(entry.At))...) == 1 {
		s.amount = s.amount.Add(entry.Amount)
	}
	s.exec("INSERT INTO total_keys (key_digest, task, doc) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", s.id.keyDigest, task, encode(entry.Key))
}

func (s *sum) save() {
	switch {
	case s.amount.Equal(s.stored):
	case s.amount.IsZero():
		s.exec("DELETE FROM total_sums"+ofSum, s.id.with()...)
	default:
		s.exec(`INSERT INTO total_sums (name, basis, key_digest, amount) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name, basis, key_digest) DO UPDATE SET amount = excluded.amount`, s.id.with(s.amount.String())...)
	}
}

// changeSums hands each item its sum. It locks the sums in one order, and keeps that of each one's items.
func changeSums[T any](t *txn, items []T, sumOf func(T) sumID, change func(*sum, T)) {
	bySum := map[sumID][]T{}
	for _, item := range items {
		bySum[sumOf(item)] = append(bySum[sumOf(item)], item)
	}
	for _, id := range slices.SortedFunc(maps.Keys(bySum), func(a, b sumID) int { return strings.Compare(a.String(), b.String()) }) {
		locked := t.lockSum(id)
		for _, item := range bySum[id] {
			change(locked, item)
		}
		locked.save()
	}
}

func sumOfEntry(entry state.Entry) sumID { return sumID{entry.Total, digest(entry.Key)} }

func (tx *Tx) saveEntries(entries []state.Entry) {
	changeSums(tx.txn, entries, sumOfEntry, func(s *sum, entry state.Entry) {
		if s.removeCall(entry.Call); !entry.Removed {
			s.add(entry, tx.Task.ID)
		}
	})
}

// LockTotal answers [need.Total]. Its cost does not grow with the calls behind the total, since a sweep keeps few of them past their window.
func (tx *Tx) LockTotal(total state.Total, key string, window time.Duration) (need.Sum, error) {
	if counting, err := tx.IsCounting(tx.ctx, total.Name); counting || err != nil {
		return need.Sum{Counting: true}, err
	}
	s := tx.lockSum(sumID{total, digest(key)})
	if tx.Now = Now(); window > 0 { // the lock may have been a while coming
		s.removeThrough(tx.Now.Add(-window))
		s.save()
	}
	own, err := all(tx.ctx, tx.Reader, func(e *state.Entry) []any { return []any{&e.Call, &e.Amount} },
		"SELECT call_id, amount FROM total_entries"+ofSumUnindexed+" AND call_id IN (SELECT id FROM calls WHERE task = $4 AND state <> 'ended')", s.id.with(tx.Task.ID)...)
	answer := need.Sum{Amount: s.amount, OfOpenCalls: map[string]decimal.Decimal{}}
	for _, entry := range own {
		answer.OfOpenCalls[entry.Call] = entry.Amount
	}
	return answer, cmp.Or(tx.err, err)
}

// Sums lists where a total stands, for one key if that is given. The cursor is a key's digest.
func (r Reader) Sums(ctx context.Context, total state.Total, window time.Duration, key string, page Page) (api.List[api.Total], error) {
	type row struct {
		keyDigest    string
		amount       decimal.Decimal
		key, expired sql.NullString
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
		f.add("key_digest =", digest(key))
	}
	rows, err := all(ctx, r, func(r *row) []any { return []any{&r.keyDigest, &r.amount, &r.key, &r.expired} }, `SELECT key_digest, amount,
		(SELECT doc FROM total_keys k WHERE k.key_digest = s.key_digest LIMIT 1),
		(SELECT string_agg(amount, ' ') FROM total_entries e WHERE e.name = s.name AND e.basis = s.basis AND e.key_digest = s.key_digest AND at <= $1)
		FROM total_sums s`+f.clause("key_digest", page), f.args...)
	found := paged(rows, page, func(r row) string { return r.keyDigest })
	list := api.List[api.Total]{Items: []api.Total{}, Next: found.Next}
	for _, r := range found.Items {
		for expired := range strings.FieldsSeq(r.expired.String) {
			r.amount = r.amount.Sub(decimal.RequireFromString(expired))
		}
		item := api.Total{Name: total.Name, Key: api.Text([]byte(r.key.String)), Value: api.Value(r.amount.String())}
		item.Forgotten = !r.key.Valid && r.keyDigest != digest("")
		if !r.amount.IsZero() {
			list.Items = append(list.Items, item)
		}
	}
	return list, err
}
