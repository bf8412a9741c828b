package record

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

var refunded = state.Total{Name: "refunded", Basis: "b"}

func addEntry(tx *draft, key, amount string, age time.Duration) state.Entry {
	entry := state.Entry{
		Total: refunded, Key: key, Call: addCall(tx, call.Call{State: call.Queued}).ID, Amount: decimal.RequireFromString(amount), At: tx.Now.Add(-age),
	}
	tx.changes.Entries = append(tx.changes.Entries, entry)
	return entry
}

func (f fixture) sums(window time.Duration) map[string]string {
	sums := map[string]string{}
	for _, total := range must(f.Sums(f.Context(), refunded, window, "", Page{Limit: 9})).Items {
		sums[fmt.Sprint(total.Key, map[bool]string{true: "(forgotten)"}[total.Forgotten])] = string(total.Value)
	}
	return sums
}

func totalsAreExactInARace(f fixture) {
	atOnce(20, func(int) {
		f.create(state.Task{}, func(tx *draft) {
			if must(tx.LockTotal(refunded, "ann", 0)).Amount.LessThan(decimal.RequireFromString("0.7")) {
				addEntry(tx, "ann", "0.1", 0)
			}
		})
	})
	assert.Equal(f, map[string]string{"ann": "0.7"}, f.sums(0))
}

func entriesLeaveTheirWindow(f fixture) {
	var fresh state.Entry
	task := f.create(state.Task{}, func(tx *draft) {
		fresh = addEntry(tx, "ann", "1", 0)
		addEntry(tx, "ann", "10", 2*time.Hour)
		addEntry(tx, "bob", "100", 2*time.Hour)
		addEntry(tx, "bob", "1000", 2*time.Hour)
	})
	assert.Equal(f, map[string]string{"ann": "1"}, f.sums(time.Hour))
	assert.Equal(f, map[string]string{"ann": "11", "bob": "1100"}, f.sums(0), "a list removes nothing")

	require.NoError(f, f.Update(f.Context(), task, writing(func(tx *draft) {
		sum := must(tx.LockTotal(refunded, "ann", time.Hour))
		assert.Equal(f, "1", sum.Amount.String())
		assert.Equal(f, fmt.Sprint(map[string]string{fresh.Call: "1"}), fmt.Sprint(sum.OfOpenCalls))
	})))
	assert.False(f, must(f.ExpireEntries(f.Context(), refunded, time.Hour)))
	assert.Equal(f, map[string]string{"ann": "1"}, f.sums(0))

	fresh.Removed = true
	require.NoError(f, f.Update(f.Context(), task, writing(func(tx *draft) { tx.changes.Entries = []state.Entry{fresh, fresh} })))
	assert.Empty(f, f.sums(0), "an amount is given back once")
}

func totalsOutliveTheirTasks(f fixture) {
	f.create(state.Task{Turn: state.Turn{Status: api.Completed}}, func(tx *draft) { addEntry(tx, "ann", "5", 0) })
	last := f.create(state.Task{}, func(tx *draft) { addEntry(tx, "ann", "7", 0) })

	require.NoError(f, f.Update(f.Context(), last, writing(func(tx *draft) { tx.changes.Erase = true })))
	assert.Equal(f, map[string]string{"ann": "12"}, f.sums(0))
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(time.Hour)))
	assert.Equal(f, map[string]string{"(forgotten)": "12"}, f.sums(0))
	f.create(state.Task{}, func(tx *draft) { assert.Equal(f, "12", must(tx.LockTotal(refunded, "ann", 0)).Amount.String()) })
}

func linesKeepTheirOrder(f fixture) {
	const value = "order\x00-7"
	var first []state.Place
	atOnce(8, func(int) {
		f.create(state.Task{}, func(tx *draft) {
			line := must(tx.LockLine(value))
			place := state.Place{Value: value, Task: tx.Task.ID, Call: addCall(tx, call.Call{}).ID, Tool: "t"}
			tx.changes.Places, first = []state.Place{place}, append(first, place) // the line's lock guards first
			assert.Len(f, line, min(len(first)-1, 1))
		})
	})
	for _, place := range first {
		assert.Equal(f, place.Call, must(f.Holder(f.Context(), "", value)).Call)
		require.NoError(f, f.Update(f.Context(), place.Task, writing(func(tx *draft) {
			assert.Equal(f, place.Call, must(tx.LockLine(value))[0].Call)
			place.Left = true
			tx.changes.Places = []state.Place{place}
		})))
	}
	assert.Zero(f, must(f.Holder(f.Context(), "", value)))
}

// BenchmarkReadTotal reads one key, all of whose calls are inside the window, and adds a call to it.
func BenchmarkReadTotal(b *testing.B) {
	for name, address := range map[string]func(*testing.B) string{
		"SQLite":     func(b *testing.B) string { return "sqlite:" + filepath.Join(b.TempDir(), "callyard.db") },
		"PostgreSQL": func(b *testing.B) string { return postgres.URL(postgres.Start(b).Address) },
	} {
		for _, calls := range []int{10, 1_000_000} {
			b.Run(fmt.Sprintf("%s/calls=%d", name, calls), func(b *testing.B) {
				store := must(Open(b.Context(), address(b)))
				defer store.Close()
				must(store.db.ExecContext(b.Context(), fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
					INSERT INTO total_entries SELECT 'refunded', 'b', '%s', 'call_' || i, 't', '1', %d + i FROM n`, calls, digest("ann"), time.Now().UnixMicro())))
				for b.Loop() {
					require.NoError(b, store.Create(b.Context(), state.Task{ID: NewID("task")}, writing(func(tx *draft) {
						must(tx.LockTotal(refunded, "ann", time.Hour))
						addEntry(tx, "ann", "1", 0)
					})))
				}
			})
		}
	}
}
