package record

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// StartSession keeps a value under a token until it expires, and removes those that have.
func (s *Store) StartSession(ctx context.Context, token string, value any, expires time.Time) error {
	return errors.Join(
		s.write(ctx, "DELETE FROM sessions WHERE expires_at <= $1", micros(Now())),
		s.write(ctx, "INSERT INTO sessions (token_digest, expires_at, doc) VALUES ($1, $2, $3)", digest(token), micros(expires), encode(value)))
}

// Session returns the value of a session that has neither expired nor ended.
func (r Reader) Session(ctx context.Context, token string) (json.RawMessage, error) {
	return one(ctx, r, "session", docColumn[json.RawMessage],
		"SELECT doc FROM sessions WHERE expires_at > $1 AND token_digest = $2", micros(Now()), digest(token))
}

// EndSession makes a token worthless.
func (s *Store) EndSession(ctx context.Context, token string) error {
	return s.write(ctx, "DELETE FROM sessions WHERE token_digest = $1", digest(token))
}
