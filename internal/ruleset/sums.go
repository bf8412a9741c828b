package ruleset

import (
	"container/heap"
	"time"

	"github.com/shopspring/decimal"
)

// Sums keeps totals in memory while time moves forward. Its zero value is empty and ready.
type Sums struct {
	values  map[sumKey]decimal.Decimal
	pending changes
}

type sumKey struct{ total, tenant, key string }

// Count adds a share from one time until its total's window has passed, or until the other time if that is set and earlier.
func (s *Sums) Count(share Share, from, until time.Time) {
	if end := from.Add(time.Duration(share.Total.Window)); share.Total.Window > 0 && (until.IsZero() || end.Before(until)) {
		until = end
	}
	if share.Amount.IsZero() || !until.IsZero() && !until.After(from) {
		return
	}
	key := sumKey{share.Total.Name, share.Tenant, share.Key}
	heap.Push(&s.pending, change{from, key, share.Amount})
	if !until.IsZero() {
		heap.Push(&s.pending, change{until, key, share.Amount.Neg()})
	}
}

// At returns what the share's key stands at. The time must not be earlier than the last one asked for.
func (s *Sums) At(now time.Time, share Share) decimal.Decimal {
	if s.values == nil {
		s.values = map[sumKey]decimal.Decimal{}
	}
	for len(s.pending) > 0 && !s.pending[0].at.After(now) {
		due := heap.Pop(&s.pending).(change)
		if s.values[due.key] = s.values[due.key].Add(due.amount); s.values[due.key].IsZero() {
			delete(s.values, due.key)
		}
	}
	return s.values[sumKey{share.Total.Name, share.Tenant, share.Key}]
}

type change struct {
	at     time.Time
	key    sumKey
	amount decimal.Decimal
}

// changes is a heap, with the earliest first.
type changes []change

func (c changes) Len() int           { return len(c) }
func (c changes) Less(i, j int) bool { return c[i].at.Before(c[j].at) }
func (c changes) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (c *changes) Push(added any)    { *c = append(*c, added.(change)) }

func (c *changes) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
