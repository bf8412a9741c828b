package record

import (
	"context"
	"encoding/json"
	"time"

	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const deleteExpiredTokens = "DELETE FROM user_tokens WHERE digest IN (SELECT digest FROM user_tokens WHERE expires_at <= $1 LIMIT $2)"

// StoreUserToken keeps a value under the digest of an end user's token, and removes some tokens that have expired.
func (s *Store) StoreUserToken(ctx context.Context, token, tenant, user string, value any, expires time.Time) error {
	return s.transact(ctx, func(t *txn) error {
		t.queue(statement{deleteExpiredTokens, []any{micros(Now()), batch}})
		t.queue(statement{"INSERT INTO user_tokens (digest, tenant, end_user, expires_at, doc) VALUES ($1, $2, $3, $4, $5)",
			[]any{digest(token), tenant, user, micros(expires), encode(value)}})
		return nil
	})
}

// DropExpiredUserTokens removes some of those that no later minting has. Each has a user's name and context, which retention does not reach.
func (s *Store) DropExpiredUserTokens(ctx context.Context) error {
	// Most sweeps find none, and need no transaction.
	if old, err := all(ctx, s.Reader, column[int], "SELECT 1 FROM user_tokens WHERE expires_at <= $1 LIMIT 1", micros(Now())); len(old) == 0 {
		return err
	}
	return s.write(ctx, deleteExpiredTokens, micros(Now()), batch)
}

// UserToken is for finding out who calls, so it looks at every tenant's. The token itself says when it expires.
func (r Reader) UserToken(ctx context.Context, token string) (json.RawMessage, error) {
	return one(tenancy.All(ctx), r, "token", docColumn[json.RawMessage], "SELECT doc FROM user_tokens WHERE digest = $1", digest(token))
}

// EndUserTokens removes the tokens of a user of the scope's tenant.
func (s *Store) EndUserTokens(ctx context.Context, user string) error {
	if !Storable(user) {
		return nil
	}
	return s.write(ctx, "DELETE FROM user_tokens WHERE end_user = $1 AND tenant = $2", user, tenancy.Of(ctx).Tenant)
}
