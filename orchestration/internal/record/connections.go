package record

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/delivery"
)

// Account is what a token belongs to: one user of one tenant, at one connection.
type Account struct{ Tenant, User, Name string }

const ofAccount = " WHERE tenant = $1 AND end_user = $2 AND name = $3"

func (a Account) with(more ...any) []any { return append([]any{a.Tenant, a.User, a.Name}, more...) }

func (a Account) lockName() string { return "account " + encode(a) }

// Sealed is an encrypted value, with the id of its key.
type Sealed struct{ Key, Text string }

// Connection is an account's row.
type Connection struct {
	api.Connection
	Sealed Sealed
	// Version changes whenever the tokens do.
	Version     string
	RefreshedAt time.Time
	// RefreshAfter is when the next refresh may begin.
	RefreshAfter time.Time
	// Failures counts the refreshes in a row that have failed, the last at FailedAt.
	Failures int
	FailedAt time.Time
}

// Account returns whose the row is.
func (c Connection) Account() Account { return Account{c.Tenant, c.User, c.Name} }

const selectConnection = `SELECT id, tenant, end_user, name, status, version, key_id, sealed, refreshable,
	connected_at, refreshed_at, expires_at, refresh_after, failures, failed_at, fault FROM connections`

func connectionFields(c *Connection) []any {
	return []any{
		&c.ID, &c.Tenant, &c.User, &c.Name, &c.Status, &c.Version, &c.Sealed.Key, &c.Sealed.Text, &c.Refreshable,
		instant{&c.ConnectedAt}, instant{&c.RefreshedAt}, instant{&c.ExpiresAt}, instant{&c.RefreshAfter}, &c.Failures, instant{&c.FailedAt}, &c.Fault,
	}
}

// Connection returns an account's row, which has no id if there is none.
func (r Reader) Connection(ctx context.Context, of Account) (Connection, error) {
	found, err := all(ctx, r, connectionFields, selectConnection+ofAccount, of.with()...)
	return append(found, Connection{})[0], err
}

// Connections lists rows, oldest first. An empty field selects all.
func (r Reader) Connections(ctx context.Context, by Account, page Page) (api.List[api.Connection], error) {
	var f filter
	f.add("tenant =", by.Tenant)
	f.add("end_user =", by.User)
	f.add("name =", by.Name)
	f.add("id >", page.Cursor)
	found, err := filtered(ctx, r, connectionFields, selectConnection+f.clause("id", page), f)
	shown := make([]api.Connection, len(found))
	for i, c := range found {
		shown[i] = c.Connection
	}
	return paged(shown, page, func(c api.Connection) string { return c.ID }), err
}

// HasToken reports whether an account has an access token that has not ended, or can get one.
func (r Reader) HasToken(ctx context.Context, of Account) (bool, error) {
	found, err := all(ctx, r, column[int],
		"SELECT 1 FROM connections"+ofAccount+" AND status = 'active' AND (refreshable OR expires_at IS NULL OR expires_at > $4)", of.with(micros(Now()))...)
	return len(found) > 0, err
}

// LockIfNoToken answers [need.Token]. [Store.Connect] takes the same lock, so it either comes first, or finds the call that waits.
func (tx *Tx) LockIfNoToken(of Account) (has bool, err error) {
	if has, err = tx.HasToken(tx.ctx, of); has || err != nil {
		return has, err
	}
	tx.lockName(of.lockName())
	tx.Now = Now() // the lock may have been a while coming
	return tx.HasToken(tx.ctx, of)
}

// NewTokens are an account's tokens as they are stored.
type NewTokens struct {
	Sealed      Sealed
	Refreshable bool
	ExpiresAt   time.Time
}

// Cause says, for the audit trail, in which way a connection is changed and by whom.
type Cause struct{ Via, By string }

// Connect stores an account's tokens, and commits a wake-up for each task that waits for them.
// If they come from a consent, that must still be there: a revocation or an erasure since has removed it.
func (s *Store) Connect(ctx context.Context, to Account, tokens NewTokens, cause Cause, from *Consent) (stored Connection, wakeUps []delivery.Delivery, err error) {
	err = s.transactPastDeadlocks(ctx, func(t *txn) error {
		t.lockName(to.lockName())
		if from != nil && t.exec("DELETE FROM consents WHERE secret_digest = $1", from.digest) == 0 {
			return ErrNoConsent
		}
		t.exec("DELETE FROM consents"+ofAccount+" AND stage = $4", to.with(string(StageLink))...)
		t.exec(`INSERT INTO connections (tenant, end_user, name, id, status, version, key_id, sealed, refreshable, connected_at, expires_at, failures, fault)
			VALUES ($1, $2, $3, $4, 'active', $5, $6, $7, $8, $9, $10, 0, '') ON CONFLICT (end_user, tenant, name) DO UPDATE SET
			status = 'active', version = $5, key_id = $6, sealed = $7, refreshable = $8, connected_at = $9, expires_at = $10, refreshed_at = NULL, `+noFailures,
			to.with(NewID("conn"), NewID("v"), tokens.Sealed.Key, tokens.Sealed.Text, tokens.Refreshable, micros(t.Now), micros(tokens.ExpiresAt))...)
		waiting, err := all(t.ctx, t.Reader, func(d *delivery.Delivery) []any { return []any{&d.Handover} },
			`SELECT id FROM tasks WHERE tenant = $1 AND end_user = $2
			AND EXISTS (SELECT 1 FROM calls WHERE calls.task = tasks.id AND state <> 'ended' AND state = 'connection')`, to.Tenant, to.User)
		if err != nil {
			return err
		}
		wakeUps = t.insertDeliveries(waiting...)
		if stored, err = t.Connection(t.ctx, to); err != nil {
			return err
		}
		return t.auditConnection(stored, api.ConnectionActive, cause)
	})
	return stored, wakeUps, err
}

// auditConnection writes nothing that names the user, since this chain is never erased.
func (t *txn) auditConnection(c Connection, status api.ConnectionStatus, cause Cause) error {
	if cause.By == c.User {
		cause.By = ""
	}
	_, err := t.lock("definitions")
	return cmp.Or(err, t.auditFor(c.Tenant, &api.ConnectionChanged{ID: c.ID, Connection: c.Name, Status: status, Via: cause.Via, By: cause.By}, "", cause.By))
}

// nameUsers gives the entries about connections their users, unless those have been erased.
func (r Reader) nameUsers(ctx context.Context, entries []api.AuditEntry) error {
	for i, entry := range entries {
		if changed, ok := entry.Event.Data.(*api.ConnectionChanged); ok {
			users, err := all(ctx, r, column[string], "SELECT end_user FROM connections WHERE id = $1", changed.ID)
			if err != nil {
				return err
			}
			entries[i].User = append(users, "")[0]
		}
	}
	return nil
}
