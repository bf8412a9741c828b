package record

import (
	"context"

	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// lockName holds a name until the transaction ends. Unlike [txn.lock], it leaves no row behind.
func (t *txn) lockName(name string) {
	if t.lockByName != "" {
		t.exec(t.lockByName, digest(name))
	}
}

func lineLock(value string) string { return "line " + value }

func placeFields(p *state.Place) []any { return []any{&p.Task, &p.Call, &p.Tool} }

// LockLine answers [need.Line]. Each tenant has its own lines.
func (tx *Tx) LockLine(value string) ([]state.Place, error) {
	value = tenancy.Key(tx.Task.Tenant, value)
	tx.lockName(lineLock(value))
	tx.Now = Now() // the lock may have been a while coming
	const places = "SELECT task, call_id, tool, position FROM lock_places WHERE value_digest = $1"
	return all(tx.ctx, tx.Reader, placeFields, `SELECT task, call_id, tool FROM (`+places+` AND task = $2
		UNION ALL SELECT * FROM (`+places+` AND task <> $2 ORDER BY position LIMIT 1) AS first) AS line ORDER BY position`, digest(value), tx.Task.ID)
}

// savePlace needs [Tx.LockLine].
func (tx *Tx) savePlace(place state.Place) {
	place.Value = tenancy.Key(tx.Task.Tenant, place.Value)
	if place.Left {
		tx.exec("DELETE FROM lock_places WHERE task = $1 AND value_digest = $2 AND call_id = $3", tx.Task.ID, digest(place.Value), place.Call)
		return
	}
	tx.exec(`INSERT INTO lock_places (value_digest, position, call_id, task, tool)
		VALUES ($1, (SELECT coalesce(max(position), 0) + 1 FROM lock_places WHERE value_digest = $1), $2, $3, $4)`,
		digest(place.Value), place.Call, place.Task, place.Tool)
}

// Holder returns the call that is first in the line for a tenant's lock. It is the zero place if the line is empty.
func (r Reader) Holder(ctx context.Context, tenant, value string) (state.Place, error) {
	first, err := all(ctx, r, placeFields, "SELECT task, call_id, tool FROM lock_places WHERE value_digest = $1 ORDER BY position LIMIT 1", digest(tenancy.Key(tenant, value)))
	return append(first, state.Place{})[0], err
}
