package record

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// The changes of a key.
const keyCreated, keyExpiry, keyRevoked = "created", "expiry", "revoked"

var errKeyCreated error = contracts.Errorf(contracts.Conflict, "this form has created its key already, and the secret cannot be shown again; if you have lost it, revoke that key and create another")

// storedKey has the digest of the secret. That is 130 random bits, so it needs no slow hash.
type storedKey struct {
	api.Key
	digest string
}

const selectKey = "SELECT doc, id, digest FROM api_keys"

func keyFields(k *storedKey) []any { return []any{doc{&k.Key}, &k.ID, &k.digest} }

// now returns the key with the status that it has by now.
func (k storedKey) now() api.Key {
	if k.Status == api.KeyActive && !k.ExpiresAt.IsZero() && !Now().Before(k.ExpiresAt) {
		k.Status = api.KeyExpired
	}
	return k.Key
}

// signedDigest is what a key's receipt covers. Stored signatures depend on its exact form: never change it.
func (k storedKey) signedDigest() string {
	return digest(encode([]any{k.digest, k.Name, k.Roles, k.Tenant, k.Agents, k.Tools}))
}

// KeyWithSecret is for finding out who calls, so it looks at every tenant's keys.
func (r Reader) KeyWithSecret(ctx context.Context, secret string) (api.Key, error) {
	key, err := one(tenancy.All(ctx), r, "key", keyFields, selectKey+" WHERE digest = $1", digest(secret))
	return key.now(), err
}

// KeyWithID is like [Reader.KeyWithSecret], for a caller who has shown the secret before.
func (r Reader) KeyWithID(ctx context.Context, id string) (api.Key, error) {
	key, err := one(tenancy.All(ctx), r, "key", keyFields, selectKey+" WHERE id = $1", id)
	return key.now(), err
}

// HasKeys reports whether any has been created.
func (r Reader) HasKeys(ctx context.Context) (bool, error) {
	found, err := all(tenancy.All(ctx), r, column[int], "SELECT 1 FROM api_keys LIMIT 1")
	return len(found) > 0, err
}

func (r Reader) storedKeys(ctx context.Context, page Page) (api.List[storedKey], error) {
	keys, err := all(ctx, r, keyFields, selectKey+" WHERE id > $1 ORDER BY id LIMIT $2", page.Cursor, page.Limit+1)
	return paged(keys, page, func(k storedKey) string { return k.ID }), err
}

// Keys lists them, oldest first.
func (r Reader) Keys(ctx context.Context, page Page) (api.List[api.Key], error) {
	stored, err := r.storedKeys(ctx, page)
	list := api.List[api.Key]{Items: []api.Key{}, Next: stored.Next}
	for _, key := range stored.Items {
		list.Items = append(list.Items, key.now())
	}
	return list, err
}

// CreateKey stores a key under the digest of its secret. If form is set, it names the order, and a second with that name is refused.
func (s *Store) CreateKey(ctx context.Context, order api.NewKey, secret, by, form string) (api.Key, error) {
	key := storedKey{api.Key{ID: NewID("key"), NewKey: order, Status: api.KeyActive, CreatedBy: by}, digest(secret)}
	err := s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		if earlier, err := all(t.ctx, t.Reader, column[int], "SELECT 1 FROM api_keys WHERE form_digest <> '' AND form_digest = $1", form); err != nil || len(earlier) > 0 {
			return cmp.Or(err, errKeyCreated)
		}
		key.CreatedAt = t.Now
		t.exec("INSERT INTO api_keys (id, digest, tenant, doc, form_digest) VALUES ($1, $2, $3, $4, $5)", key.ID, key.digest, key.Tenant, encode(key.Key), form)
		t.signReceipt(signed.Statement{Kind: signed.APIKey, Subject: key.ID, Digest: key.signedDigest()})
		return t.auditKey(key.Key, keyCreated, by)
	})
	return key.Key, err
}

// ExpireKey sets when an active key stops working, if allow lets it. The zero time means never.
func (s *Store) ExpireKey(ctx context.Context, id string, at time.Time, by string, allow func(api.Key) error) (api.Key, error) {
	return s.changeKey(ctx, id, keyExpiry, by, func(key *api.Key) (bool, error) {
		if key.Status != api.KeyActive {
			return false, contracts.Errorf(contracts.Conflict, "%s is %s, and cannot be made to work again; create another", id, key.Status)
		}
		changed := !key.ExpiresAt.Equal(at)
		key.ExpiresAt = at
		return changed, allow(*key)
	})
}

// RevokeKey ends a key. A repeat changes nothing.
func (s *Store) RevokeKey(ctx context.Context, id, by string) (api.Key, error) {
	return s.changeKey(ctx, id, keyRevoked, by, func(key *api.Key) (bool, error) {
		if key.Status == api.KeyRevoked {
			return false, nil
		}
		key.Status, key.RevokedBy, key.RevokedAt = api.KeyRevoked, by, Now()
		return true, nil
	})
}

func (s *Store) changeKey(ctx context.Context, id, change, by string, edit func(*api.Key) (changed bool, _ error)) (key api.Key, err error) {
	err = s.transact(ctx, func(t *txn) error {
		if _, err := t.lock("definitions"); err != nil {
			return err
		}
		stored, err := one(t.ctx, t.Reader, "key", keyFields, selectKey+" WHERE id = $1", id)
		if err != nil {
			return err
		}
		key = stored.now()
		if changed, err := edit(&key); !changed || err != nil {
			return err
		}
		t.exec("UPDATE api_keys SET doc = $1 WHERE id = $2", encode(key), id)
		return t.auditKey(key, change, by)
	})
	return key, err
}

func (t *txn) auditKey(key api.Key, change, by string) error {
	return t.auditFor(key.Tenant, &api.KeyChanged{Key: key.ID, Change: change, NewKey: key.NewKey, By: by}, "", by)
}
