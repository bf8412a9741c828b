package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts"
)

// Stage says how far a consent has come, and so what its secret is.
type Stage string

const (
	// StageLink is a link that was made ahead of any task.
	StageLink Stage = "link"
	// StageAtProvider is known by the state and the browser's cookie together.
	StageAtProvider Stage = "provider"
	// StageAtBackend is known by the code with which the browser was sent to the return_url.
	StageAtBackend Stage = "backend"
	stageUsed      Stage = "used"
)

// consentsPerStage bounds what opening one account's link again and again can store. The newest are kept.
const consentsPerStage = 20

// ErrNoConsent does not say which of its causes holds.
var ErrNoConsent = contracts.Errorf(contracts.NotFound, "this consent is unknown, has been used or has expired; open the link again")

// Consent is a user's way from a link to the provider and back.
type Consent struct {
	Account
	// Submitter is that of the task that waits, if one does.
	Submitter string
	Sealed    Sealed
	digest    string
}

const selectConsent = "SELECT tenant, end_user, name, submitter, key_id, sealed, secret_digest FROM consents"

func consentFields(c *Consent) []any {
	return []any{&c.Tenant, &c.User, &c.Name, &c.Submitter, &c.Sealed.Key, &c.Sealed.Text, &c.digest}
}

// SaveConsent keeps a consent under a secret. One that has been taken moves on, unless it has been removed meanwhile.
func (s *Store) SaveConsent(ctx context.Context, stage Stage, secret string, c Consent, expires time.Time) error {
	return s.transact(ctx, func(t *txn) error {
		t.lockName(c.lockName())
		if c.digest != "" && t.exec("DELETE FROM consents WHERE secret_digest = $1", c.digest) == 0 {
			return ErrNoConsent
		}
		t.exec("DELETE FROM consents"+ofAccount+" AND stage = $4 AND secret_digest NOT IN (SELECT secret_digest FROM consents"+ofAccount+
			" AND stage = $4 ORDER BY expires_at DESC LIMIT $5)", c.with(string(stage), consentsPerStage-1)...)
		t.exec(`INSERT INTO consents (tenant, end_user, name, stage, secret_digest, submitter, key_id, sealed, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, c.with(string(stage), digest(secret), c.Submitter, c.Sealed.Key, c.Sealed.Text, micros(expires))...)
		return nil
	})
}

// Consent returns the one that is at a stage under a secret.
func (r Reader) Consent(ctx context.Context, stage Stage, secret string) (Consent, error) {
	found, err := all(ctx, r, consentFields, selectConsent+" WHERE secret_digest = $1 AND stage = $2 AND expires_at > $3", digest(secret), string(stage), micros(Now()))
	if err == nil && len(found) == 0 {
		err = ErrNoConsent
	}
	return append(found, Consent{})[0], err
}

// TakeConsent is [Reader.Consent] for one caller only. The row stays, so that [Store.Connect] can tell whether the account has been revoked since.
func (s *Store) TakeConsent(ctx context.Context, stage Stage, secret string) (Consent, error) {
	const timeToFinish = 2 * time.Minute
	taken, err := s.Consent(ctx, stage, secret)
	if err != nil {
		return taken, err
	}
	return taken, s.transact(ctx, func(t *txn) error {
		if t.exec("UPDATE consents SET stage = $3, key_id = '', sealed = '', expires_at = $4 WHERE secret_digest = $1 AND stage = $2",
			taken.digest, string(stage), string(stageUsed), micros(t.Now.Add(timeToFinish))) == 0 {
			return ErrNoConsent
		}
		return nil
	})
}

// DropOldConsents removes those that have expired.
func (s *Store) DropOldConsents(ctx context.Context) error {
	// Most sweeps find none, and need no transaction.
	if old, err := all(ctx, s.Reader, column[int], "SELECT 1 FROM consents WHERE expires_at <= $1 LIMIT 1", micros(Now())); len(old) == 0 {
		return err
	}
	return s.write(ctx, "DELETE FROM consents WHERE expires_at <= $1", micros(Now()))
}
