package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"time"

	"callyard.dev/callyard/contracts"
)

func attemptOf(ctx context.Context, credential string) attempt {
	r, _ := ctx.Value(requestKey{}).(request)
	return attempt{r.source, sha256.Sum256([]byte(credential)), len(credential) < longKey}
}

// settle passes on the verdict on a credential, unless the limit forbids that. An outage is no verdict, and counts for nothing.
func (a *Authenticator) settle(ctx context.Context, try attempt, verdict error) error {
	if verdict != nil && !errors.Is(verdict, contracts.Unauthenticated) {
		return verdict
	}
	if err := a.limited(ctx, try, a.failures.after(try, verdict == nil, time.Now())); err != nil {
		return err
	}
	if verdict != nil {
		a.Refused("wrong")
	}
	return verdict
}

// SignInFailed counts a sign-in at the issuer that has come back with a wrong state, code or token.
// It returns the refusal, or the limit's in its place. As with a token, one that succeeds is never limited.
func (a *Authenticator) SignInFailed(ctx context.Context, presented string, refusal error) error {
	try := attemptOf(ctx, presented)
	try.short = false // it is no guess at a key
	if err := a.limited(ctx, try, a.failures.after(try, false, time.Now())); err != nil {
		return err
	}
	a.Refused("wrong")
	return refusal
}

// limited is nil if there is no wait.
func (a *Authenticator) limited(ctx context.Context, try attempt, wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	a.Refused("limited")
	if a.failures.dueInLog(try, time.Now()) {
		slog.WarnContext(ctx, "an address is limited for its wrong keys or tokens; if it is a proxy's, add it to auth.trusted_proxies", "address", try.source.String())
	}
	refusal := contracts.Errorf(contracts.Overloaded, "too many wrong keys or tokens have come from your address; check yours, and try again in %s", wait)
	refusal.RetryAfter = wait
	return refusal
}

// expiredToken is no failure. A client learns from that answer that it must fetch another token, so it must never get a 429 instead.
type expiredToken struct{ error }

func (e expiredToken) Unwrap() error { return e.error }

// checkToken lets a valid token in even from a limited source: a signature cannot be guessed, and no token lives long enough to become known.
func (a *Authenticator) checkToken(ctx context.Context, token string) (Principal, error) {
	principal, _, err := a.VerifyToken(ctx, token, a.OIDC.Audience)
	if _, expired := errors.AsType[expiredToken](err); err == nil || expired {
		return principal, err
	}
	return Principal{}, a.settle(ctx, attemptOf(ctx, token), err)
}
