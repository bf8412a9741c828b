package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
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
	// tenant is known once an entry has been added. Without that a sum cannot grow, and so needs no new row.
	tenant string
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
func (s *sum) add(entry state.Entry, task state.Task) {
	s.tenant = task.Tenant
	if s.exec(`INSERT INTO total_entries (name, basis, key_digest, call_id, tool, amount, at, tenant) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		s.id.with(entry.Call, entry.Tool, entry.Amount.String(), micros(entry.At), s.tenant)...) == 1 {
		s.amount = s.amount.Add(entry.Amount)
	}
	s.exec("INSERT INTO total_keys (key_digest, task, doc) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", s.id.keyDigest, task.ID, encode(entry.Key))
}

func (s *sum) save() {
	switch {
	case s.amount.Equal(s.stored):
	case s.amount.IsZero():
		s.exec("DELETE FROM total_sums"+ofSum, s.id.with()...)
	default:
		s.exec(`INSERT INTO total_sums (name, basis, key_digest, amount, tenant) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (name, basis, key_digest) DO UPDATE SET amount = excluded.amount`, s.id.with(s.amount.String(), s.tenant)...)
	}
}

// changeSums hands each item its sum. It locks the sums in one order, and keeps that of each one's items.
func changeSums[T any](t *txn, items []T, idOf func(T) sumID, change func(*sum, T)) {
	bySum := map[sumID][]T{}
	for _, item := range items {
		bySum[idOf(item)] = append(bySum[idOf(item)], item)
	}
	for _, id := range slices.SortedFunc(maps.Keys(bySum), func(a, b sumID) int { return strings.Compare(a.String(), b.String()) }) {
		locked := t.lockSum(id)
		for _, item := range bySum[id] {
			change(locked, item)
		}
		locked.save()
	}
}

// sumOf gives each tenant its own sums.
func sumOf(total state.Total, tenant, key string) sumID {
	return sumID{total, digest(tenancy.Key(tenant, key))}
}

func (tx *Tx) saveEntries(entries []state.Entry) {
	sumOfEntry := func(entry state.Entry) sumID { return sumOf(entry.Total, tx.Task.Tenant, entry.Key) }
	changeSums(tx.txn, entries, sumOfEntry, func(s *sum, entry state.Entry) {
		if s.removeCall(entry.Call); !entry.Removed {
			s.add(entry, tx.Task)
		}
	})
}

// LockTotal answers [need.Total]. Its cost does not grow with the calls behind the total, since a sweep keeps few of them past their window.
func (tx *Tx) LockTotal(total state.Total, key string, window time.Duration) (need.Sum, error) {
	if counting, err := tx.IsCounting(tx.ctx, total.Name); counting || err != nil {
		return need.Sum{Counting: true}, err
	}
	s := tx.lockSum(sumOf(total, tx.Task.Tenant, key))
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
