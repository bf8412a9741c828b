package record

import (
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
)

const selectMintedToken = "SELECT trace FROM user_tokens"

// TokenFilter selects end users' tokens. An empty field selects all.
type TokenFilter struct {
	User    string
	Minters []string
}

// MintedTokens lists the traces of end users' tokens, newest first.
func (r Reader) MintedTokens(ctx context.Context, by TokenFilter, page Page) (api.List[api.MintedToken], error) {
	f := filter{terms: []string{"trace <> ''"}}
	f.add("end_user =", by.User)
	f.addOneOf("minted_by", by.Minters)
	f.add("id <", page.Cursor)
	if by.User == "" {
		f.useTenantIndex(ctx, "user_tokens")
	}
	tokens, err := filtered(ctx, r, docColumn[api.MintedToken], selectMintedToken+f.clause("id DESC", page), f)
	for i, token := range tokens {
		tokens[i] = withStatusByNow(token)
	}
	return paged(tokens, page, func(token api.MintedToken) string { return token.ID }), err
}

// MintedToken returns the trace of one.
func (r Reader) MintedToken(ctx context.Context, id string) (api.MintedToken, error) {
	token, err := one(ctx, r, "token", docColumn[api.MintedToken], selectMintedToken+" WHERE trace <> '' AND id = $1", id)
	return withStatusByNow(token), err
}

func withStatusByNow(token api.MintedToken) api.MintedToken {
	if token.Status == api.KeyActive && !Now().Before(token.ExpiresAt) {
		token.Status = api.KeyExpired
	}
	return token
}

// DeleteOldUserTokens deletes some of the traces of tokens that had expired before the given time.
func (s *Store) DeleteOldUserTokens(ctx context.Context, before time.Time) error {
	const old = "SELECT digest FROM user_tokens WHERE expires_at < $1 LIMIT $2"
	if found, err := all(ctx, s.Reader, column[string], old, micros(before), 1); len(found) == 0 {
		return err
	}
	return s.write(ctx, "DELETE FROM user_tokens WHERE digest IN ("+old+")", micros(before), batch)
}
