package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// Each change here holds only for the version of the tokens that its caller has read.
// So what comes of a refresh never undoes a revocation, or replaces newer tokens.

const (
	ofVersion  = " WHERE id = $1 AND version = $2"
	noFailures = "refresh_after = NULL, failures = 0, failed_at = NULL, fault = ''"
)

func (s *Store) changeVersion(ctx context.Context, c Connection, query string, args ...any) (changed bool, err error) {
	err = s.transact(ctx, func(t *txn) error {
		changed = t.exec(query, append([]any{c.ID, c.Version}, args...)...) == 1
		return nil
	})
	return changed && err == nil, err
}

// LeaseRefresh gives one caller, of any replica, leave to refresh the tokens.
func (s *Store) LeaseRefresh(ctx context.Context, c Connection, lasts time.Duration) (granted bool, _ error) {
	now := Now()
	return s.changeVersion(ctx, c, "UPDATE connections SET refresh_after = $4"+ofVersion+" AND (refresh_after IS NULL OR refresh_after <= $3)",
		micros(now), micros(now.Add(lasts)))
}

// SaveRefresh stores what a refresh has brought.
func (s *Store) SaveRefresh(ctx context.Context, c Connection, tokens NewTokens) (saved bool, _ error) {
	return s.changeVersion(ctx, c, "UPDATE connections SET version = $3, key_id = $4, sealed = $5, expires_at = $6, refreshed_at = $7, "+noFailures+ofVersion,
		NewID("v"), tokens.Sealed.Key, tokens.Sealed.Text, micros(tokens.ExpiresAt), micros(Now()))
}

// FailRefresh ends a lease, and keeps the next refresh from beginning for a while.
func (s *Store) FailRefresh(ctx context.Context, c Connection, failures int, fault string, pause time.Duration) error {
	now := Now()
	_, err := s.changeVersion(ctx, c, "UPDATE connections SET failures = $3, fault = $4, failed_at = $5, refresh_after = $6"+ofVersion,
		failures, fault, micros(now), micros(now.Add(pause)))
	return err
}

// ExpireToken says that the access token has ended.
func (s *Store) ExpireToken(ctx context.Context, c Connection) error {
	_, err := s.changeVersion(ctx, c, "UPDATE connections SET expires_at = $3, refreshed_at = NULL"+ofVersion, micros(Now().Add(-time.Millisecond)))
	return err
}

// Reseal stores the same tokens under another key.
func (s *Store) Reseal(ctx context.Context, c Connection, sealed Sealed) error {
	_, err := s.changeVersion(ctx, c, "UPDATE connections SET key_id = $3, sealed = $4"+ofVersion, sealed.Key, sealed.Text)
	return err
}

// SealedWith lists, by id, some of the rows that need a key.
func (r Reader) SealedWith(ctx context.Context, key, after string) ([]Connection, error) {
	return all(ctx, r, connectionFields, selectConnection+" WHERE key_id = $1 AND id > $2 ORDER BY id LIMIT $3", key, after, batch)
}

// KeyUses counts the stored values that need each key.
func (r Reader) KeyUses(ctx context.Context) ([]api.ConnectionKey, error) {
	return all(ctx, r, func(k *api.ConnectionKey) []any { return []any{&k.ID, &k.Uses} }, `SELECT key_id, count(*) FROM
		(SELECT key_id FROM connections UNION ALL SELECT key_id FROM oauth_clients UNION ALL SELECT key_id FROM consents WHERE expires_at > $1) AS sealed
		WHERE key_id <> '' GROUP BY key_id ORDER BY key_id`, micros(Now()))
}

// Lapse removes tokens that the provider no longer takes.
func (s *Store) Lapse(ctx context.Context, c Connection) error {
	return s.transactPastDeadlocks(ctx, func(t *txn) error {
		return s.removeTokens(t, c, api.ConnectionLapsed, Cause{Via: "provider"})
	})
}

// Revoke removes an account's tokens and its consents that are under way. It returns the row as it was.
func (s *Store) Revoke(ctx context.Context, of Account, cause Cause) (was Connection, err error) {
	err = s.transactPastDeadlocks(ctx, func(t *txn) (err error) {
		was, err = s.revoke(t, of, cause)
		return err
	})
	return was, err
}

func (s *Store) revoke(t *txn, of Account, cause Cause) (Connection, error) {
	t.lockName(of.lockName())
	t.exec("DELETE FROM consents"+ofAccount, of.with()...)
	t.exec("UPDATE connections SET status = status"+ofAccount, of.with()...) // the row's lock keeps a refresh from being saved meanwhile
	was, err := t.Connection(t.ctx, of)
	if err != nil || was.ID == "" || was.Status == api.ConnectionRevoked {
		return was, err
	}
	return was, s.removeTokens(t, was, api.ConnectionRevoked, cause)
}

func (s *Store) removeTokens(t *txn, c Connection, status api.ConnectionStatus, cause Cause) error {
	const remove = "UPDATE connections SET version = $3, status = $4, key_id = '', sealed = '', refreshable = FALSE, expires_at = NULL, refreshed_at = NULL, "
	if t.exec(remove+noFailures+ofVersion, c.ID, c.Version, NewID("v"), string(status)) == 0 {
		return nil
	}
	s.overwriteLater(t)
	return t.auditConnection(c, status, cause)
}

func (s *Store) overwriteLater(t *txn) {
	(&Tx{txn: t, checkpoints: s.checkpoint != nil}).needCheckpoint()
}

// AccountsOf lists those of which anything is stored for a user.
func (r Reader) AccountsOf(ctx context.Context, user string) ([]Account, error) {
	return all(ctx, r, func(a *Account) []any { return []any{&a.Tenant, &a.User, &a.Name} }, `SELECT tenant, end_user, name FROM connections WHERE end_user = $1
		UNION SELECT tenant, end_user, name FROM consents WHERE end_user = $1`, user)
}

// EraseAccount is [Store.Revoke], and leaves no row.
func (s *Store) EraseAccount(ctx context.Context, of Account, by string) (was Connection, err error) {
	err = s.transactPastDeadlocks(ctx, func(t *txn) (err error) {
		was, err = s.revoke(t, of, Cause{Via: "erasure", By: by})
		t.exec("DELETE FROM connections"+ofAccount, of.with()...)
		s.overwriteLater(t)
		return err
	})
	return was, err
}
