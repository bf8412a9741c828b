package record

import (
	"context"
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// endTokens leaves only the trace. The digest changes too, so that no replica, of any release, finds the token again.
const endTokens = "UPDATE user_tokens SET digest = 'ended ' || digest, doc = '', end_user = CASE WHEN id = '' THEN '' ELSE end_user END"

const (
	expiredTokens    = "SELECT digest FROM user_tokens WHERE doc <> '' AND expires_at <= $1 LIMIT $2"
	endExpiredTokens = endTokens + " WHERE digest IN (" + expiredTokens + ")"
)

// StoreUserToken keeps a value under the digest of an end user's token, and returns its id. It also ends some that have expired.
func (s *Store) StoreUserToken(ctx context.Context, token string, trace api.MintedToken, value any) (id string, _ error) {
	trace.ID, trace.Status, trace.MintedAt = NewID("token"), api.KeyActive, Now()
	return trace.ID, s.transact(ctx, func(t *txn) error {
		t.queue(statement{endExpiredTokens, []any{micros(Now()), batch}})
		t.queue(statement{"INSERT INTO user_tokens (digest, id, tenant, end_user, minted_by, expires_at, trace, doc) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
			[]any{digest(token), trace.ID, trace.Tenant, trace.User, trace.MintedBy, micros(trace.ExpiresAt), encode(trace), encode(value)}})
		return nil
	})
}

// EndExpiredUserTokens takes the user's context out of some of those that no later minting has ended.
func (s *Store) EndExpiredUserTokens(ctx context.Context) error {
	// Most sweeps find none, and need no transaction.
	if old, err := all(ctx, s.Reader, column[string], expiredTokens, micros(Now()), 1); len(old) == 0 {
		return err
	}
	return s.write(ctx, endExpiredTokens, micros(Now()), batch)
}

// UserToken is for finding out who calls, so it looks at every tenant's. The token itself says when it expires.
func (r Reader) UserToken(ctx context.Context, token string) (json.RawMessage, error) {
	return one(tenancy.All(ctx), r, "token", docColumn[json.RawMessage], "SELECT doc FROM user_tokens WHERE digest = $1", digest(token))
}

// RevokeUserToken ends a token. One that has ended stays as it is.
func (s *Store) RevokeUserToken(ctx context.Context, token api.MintedToken, by string) error {
	token.Status, token.RevokedBy, token.RevokedAt = api.KeyRevoked, by, Now()
	return s.write(ctx, endTokens+", trace = $1 WHERE id = $2 AND doc <> '' AND expires_at > $3", encode(token), token.ID, micros(token.RevokedAt))
}

// EndUserTokens removes the tokens of a user of the scope's tenant, with their traces.
func (s *Store) EndUserTokens(ctx context.Context, user string) error {
	if !Storable(user) {
		return nil
	}
	return s.write(ctx, "DELETE FROM user_tokens WHERE end_user = $1 AND tenant = $2", user, tenancy.Of(ctx).Tenant)
}
