package record

import (
	"cmp"
	"context"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// TriggerHistory is empty for a trigger that has never fired.
func (r Reader) TriggerHistory(ctx context.Context, name string) (trigger.History, error) {
	found, err := all(ctx, r, docColumn[trigger.History], "SELECT doc FROM trigger_histories WHERE name = $1", name)
	return append(found, trigger.History{})[0], err
}

// ChangeHistory runs change under the trigger's lock, which is held until the transaction ends.
func (t *txn) ChangeHistory(name string, change func(*trigger.History) error) error {
	t.lockName("trigger " + name)
	history, err := t.TriggerHistory(t.ctx, name)
	if err != nil {
		return err
	}
	err = change(&history)
	t.exec("INSERT INTO trigger_histories (name, doc) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET doc = excluded.doc", name, encode(history))
	return err
}

// ChangeHistory is a transaction of its own.
func (s *Store) ChangeHistory(ctx context.Context, name string, change func(*trigger.History)) error {
	return s.transact(ctx, func(t *txn) error {
		return t.ChangeHistory(name, func(history *trigger.History) error {
			change(history)
			return nil
		})
	})
}

// TriggerSecret returns the secret that a stored trigger refers to.
func (r Reader) TriggerSecret(ctx context.Context, reference string) (string, error) {
	secret, err := one(ctx, r, "secret", column[[]byte], "SELECT secret FROM trigger_secrets WHERE id = $1", strings.TrimPrefix(reference, trigger.StoredSecret))
	return string(secret), err
}

// storeSecret returns a reference, which is the same for the same secret, and says nothing of it.
func (t *txn) storeSecret(secret string) (string, error) {
	if strings.HasPrefix(secret, trigger.StoredSecret) {
		if _, err := t.TriggerSecret(t.ctx, secret); err != nil {
			return "", contracts.Errorf(contracts.Invalid, "a trigger's secret begins with %q, and names none that is stored here; give the secret itself", trigger.StoredSecret)
		}
		return secret, nil
	}
	t.exec("INSERT INTO trigger_secrets (id, digest, secret) VALUES ($1, $2, $3) ON CONFLICT (digest) DO NOTHING", NewID("secret"), digest(secret), []byte(secret))
	id, err := one(t.ctx, t.Reader, "secret", column[string], "SELECT id FROM trigger_secrets WHERE digest = $1", digest(secret))
	return trigger.StoredSecret + id, cmp.Or(t.err, err)
}

// withoutSecret returns a trigger as it is stored, and any other definition as it is.
func (t *txn) withoutSecret(body any) (_ any, err error) {
	stored, isTrigger := body.(trigger.Trigger)
	if !isTrigger || stored.Webhook == nil {
		return body, nil
	}
	stored.Webhook = new(*stored.Webhook)
	stored.Webhook.Secret, err = t.storeSecret(stored.Webhook.Secret)
	return stored, err
}
