package connection

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

const (
	maxTokenBytes = 16 << 10
	// margin allows for clocks that differ, and for the way to the worker.
	margin = 10 * time.Second
)

// tokens are what is sealed in an account's row.
type tokens struct {
	Access  string `json:"access,omitempty"`
	Refresh string `json:"refresh,omitempty"`
	// Previous is the access token before the last refresh, which a running attempt may still echo.
	Previous string `json:"previous,omitempty"`
	Source   source `json:"source,omitzero"`
}

func (s *Service) sealTokens(to Account, t tokens, expires time.Time) record.NewTokens {
	return record.NewTokens{Sealed: s.keys.seal(to, t), Refreshable: t.Refresh != "", ExpiresAt: expires}
}

func checkToken(token string) error {
	if len(token) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("must be at most %d characters of ASCII, with no space and no word such as Bearer before it", maxTokenBytes)
	}
	return nil
}

// Token is an access token for one attempt.
type Token struct{ Text, Version string }

var (
	// ErrNotConnected says that the user must be asked.
	ErrNotConnected = errors.New("the user has no token")
	// ErrRefreshing says that asking again shortly may bring a token.
	ErrRefreshing = errors.New("the token is being refreshed")
)

// UnavailableError says why waiting for a stored token is of no use. The token itself is kept.
type UnavailableError struct{ Why string }

func (e *UnavailableError) Error() string { return e.Why }

// Attempt is what a token is wanted for.
type Attempt struct {
	Timeout time.Duration
	// AskFor is how long its time-out may stand still for a question.
	AskFor      time.Duration
	QueuedSince time.Time
}

// Token returns one that outlasts an attempt. It never waits for the provider: a refresh goes on in the background.
func (s *Service) Token(ctx context.Context, of Account, attempt Attempt) (Token, error) {
	row, err := s.record.Connection(ctx, of)
	if err != nil {
		return Token{}, err
	} else if row.Status != api.ConnectionActive {
		return Token{}, ErrNotConnected
	}
	stored, err := open[tokens](s.keys, of, row.Sealed)
	now, needed := record.Now(), attempt.Timeout
	// Most attempts ask nothing, so the time for a question is worth a refresh, but not the user's consent or a failed call.
	if row.Refreshable && row.Failures == 0 {
		needed += attempt.AskFor
	}
	switch {
	case err != nil:
		return Token{}, &UnavailableError{err.Error()}
	case stored.Access != "" && lasts(row, needed, now):
		return Token{stored.Access, row.Version}, nil
	case !row.Refreshable:
		return Token{}, cmp.Or(s.record.Lapse(ctx, row), ErrNotConnected)
	case row.Failures >= maxFailures && row.FailedAt.After(attempt.QueuedSince):
		return Token{}, &UnavailableError{"it could not be refreshed, since " + row.Fault}
	case now.Before(row.RefreshAfter):
		return Token{}, ErrRefreshing
	}
	return Token{}, cmp.Or(s.beginRefresh(ctx, row, stored), ErrRefreshing)
}

// lasts reports whether an access token will do for an attempt. A time-out may be longer than any token of
// the provider lives, so one also does that has just been refreshed or, if it cannot be, is not near its end.
func lasts(row record.Connection, timeout time.Duration, now time.Time) bool {
	switch left := row.ExpiresAt.Sub(now); {
	case row.ExpiresAt.IsZero() || left >= timeout+margin:
		return true
	case left <= 0:
		return false
	case !row.Refreshable:
		return left >= row.ExpiresAt.Sub(row.ConnectedAt)/4
	}
	return !row.RefreshedAt.IsZero() && now.Sub(row.RefreshedAt) < max(margin, row.ExpiresAt.Sub(row.RefreshedAt)/4)
}

// Refused notes that a service did not take one version of an account's token. The next start refreshes it, or has the user asked.
func (s *Service) Refused(ctx context.Context, of Account, version string) error {
	switch row, err := s.record.Connection(ctx, of); {
	case err != nil || row.ID == "" || row.Version != version:
		return err
	case row.Refreshable:
		return s.record.ExpireToken(ctx, row)
	default:
		return s.record.Lapse(ctx, row)
	}
}

// Hider returns what takes an account's access tokens out of a worker's words. It reads through r, which may be in a transaction.
func (s *Service) Hider(ctx context.Context, r record.Reader, of Account) (func([]byte) []byte, error) {
	const shortest = 8 // anything less would match by chance
	row, err := r.Connection(ctx, of)
	stored, _ := open[tokens](s.keys, of, row.Sealed) // what does not open was given to no worker
	return func(said []byte) []byte {
		for _, token := range []string{stored.Access, stored.Previous} {
			for _, form := range []string{token, url.QueryEscape(token), strings.ReplaceAll(token, "/", `\/`)} {
				if len(token) >= shortest && bytes.Contains(said, []byte(form)) {
					said = bytes.ReplaceAll(said, []byte(form), []byte("[secret]"))
				}
			}
		}
		return said
	}, err
}
