package record

import (
	"context"
	"time"

	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// A webhook and the response that names its key may arrive in either order. Both lock the key, so the second finds the first.

func (t *txn) lockCallbackKey(tool, key string) (keyDigest string) {
	keyDigest = callbackKeyDigest(tool, key)
	t.lockName("callback " + keyDigest)
	return keyDigest
}

func callbackKeyDigest(tool, key string) string { return digest(encode([]string{tool, key})) }

// earlyKey is what an outcome is kept under. One for a tenant waits for a call of that tenant, and one for none for any call.
func earlyKey(tenant, keyDigest string) string {
	if tenant == "" {
		return keyDigest
	}
	return digest(tenancy.Key(tenant, keyDigest))
}

const (
	keyOfTenant = " AND (SELECT tenant FROM tasks WHERE tasks.id = callback_keys.task) = $2"
	earlyForKey = " FROM early_outcomes WHERE key_digest IN ($1, $2)"
)

// LockCallbackKey answers [need.CallbackKey].
func (tx *Tx) LockCallbackKey(tool, key string) (use need.KeyUse, err error) {
	keyDigest := tx.lockCallbackKey(tool, key)
	use.Calls, err = all(tx.ctx, tx.Reader, column[string], "SELECT DISTINCT call_id FROM callback_keys WHERE key_digest = $1"+keyOfTenant+" LIMIT 2", keyDigest, tx.Task.Tenant)
	if err == nil {
		use.Early, err = all(tx.ctx, tx.Reader, docColumn[call.CalledBack], "SELECT doc"+earlyForKey+" ORDER BY received_at", keyDigest, earlyKey(tx.Task.Tenant, keyDigest))
	}
	return use, err
}

// saveCallbackKey needs [Tx.LockCallbackKey].
func (tx *Tx) saveCallbackKey(key state.CallbackKey) {
	keyDigest := callbackKeyDigest(key.Tool, key.Key)
	tx.exec("INSERT INTO callback_keys (key_digest, task, call_id, retry) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", keyDigest, tx.Task.ID, key.Call, key.Retry)
	tx.exec("DELETE"+earlyForKey, keyDigest, earlyKey(tx.Task.Tenant, keyDigest))
}

// KeyedCall is a call that a key names.
type KeyedCall struct {
	Task, Call string
	Retry      int
}

// MatchOrKeep returns the call that has a key, or two of them if several have. If none has, it keeps the outcome for the first to come.
// With a tenant, only that one's calls count.
func (s *Store) MatchOrKeep(ctx context.Context, tenant, tool, key string, outcome call.CalledBack) (calls []KeyedCall, err error) {
	if tenant != "" {
		ctx = tenancy.Only(ctx, tenant)
	}
	err = s.transact(ctx, func(t *txn) error {
		keyDigest := t.lockCallbackKey(tool, key)
		calls, err = all(t.ctx, t.Reader, func(c *KeyedCall) []any { return []any{&c.Task, &c.Call, &c.Retry} },
			"SELECT task, call_id, max(retry) FROM callback_keys WHERE key_digest = $1 GROUP BY task, call_id ORDER BY call_id DESC LIMIT 2", keyDigest)
		if encoded := encode(outcome); len(calls) == 0 && err == nil {
			t.exec("INSERT INTO early_outcomes (key_digest, doc_digest, received_at, doc) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
				earlyKey(tenant, keyDigest), digest(encoded), micros(Now()), encoded)
		}
		return err
	})
	return calls, err
}

// DropEarlyOutcomes deletes those that have come before the given time.
func (s *Store) DropEarlyOutcomes(ctx context.Context, before time.Time) error {
	// Most sweeps find none, and should not queue up for SQLite's writer.
	old, err := all(ctx, s.Reader, column[int], "SELECT 1 FROM early_outcomes WHERE received_at < $1 LIMIT 1", micros(before))
	if len(old) == 0 {
		return err
	}
	return s.write(ctx, "DELETE FROM early_outcomes WHERE received_at < $1", micros(before))
}
