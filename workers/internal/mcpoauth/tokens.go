package mcpoauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"

	"callyard.dev/callyard/internal/oauthdiscovery"
	"callyard.dev/callyard/workers/internal/secrets"
)

// maxHidden is how many of the latest tokens stay hidden. A long call may still echo an older one than is in use.
const maxHidden = 16

// Tokens hands out the access token for one server, and renews it.
type Tokens struct {
	config  *Config
	fixed   secrets.Set
	hidden  atomic.Pointer[secrets.Set]
	refused atomic.Value // string

	// turn guards the rest. Unlike a mutex, it is waited for only while a context lasts.
	turn  chan struct{}
	grant grant
	// file is the content that grant was read from, and ended is why that cannot be renewed.
	file   []byte
	ended  error
	recent []string
}

// Tokens starts with none. others are the server's other secrets.
func (c *Config) Tokens(others secrets.Set) *Tokens {
	others.Add(c.ClientSecret)
	t := &Tokens{config: c, fixed: others, turn: make(chan struct{}, 1)}
	t.hidden.Store(&others)
	return t
}

// Secrets returns the server's secrets, with the latest tokens.
func (t *Tokens) Secrets() *secrets.Set { return t.hidden.Load() }

// Refused has an access token replaced before its time.
func (t *Tokens) Refused(token string) { t.refused.Store(token) }

// Access returns a token that is not known to have ended.
func (t *Tokens) Access(ctx context.Context) (string, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	renew := t.renewAsClient
	if t.config.TokenFile != "" {
		renew = t.renewFromFile
		// Reading it each time lets a login, or a deleted file, count at once.
		if err := t.read(); err != nil {
			return "", err
		}
	}
	if !t.usable() {
		if err := renew(ctx); err != nil {
			return "", err
		}
	}
	return t.grant.Token.AccessToken, nil
}

func (t *Tokens) usable() bool {
	return t.grant.Token.Valid() && t.grant.Token.AccessToken != t.refused.Load()
}

func (t *Tokens) read() error {
	content, err := os.ReadFile(t.config.TokenFile)
	if errors.Is(err, fs.ErrNotExist) {
		return loginNeeded("nobody has signed in: there is no %s", t.config.TokenFile)
	}
	if err != nil || t.file != nil && bytes.Equal(content, t.file) {
		return err
	}
	saved, err := t.config.parse(content)
	if err == nil {
		t.grant, t.file, t.ended = saved, content, nil
		t.hide(saved.Token)
	}
	return err
}

func (t *Tokens) renewFromFile(ctx context.Context) error {
	unlock, err := t.config.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	switch err := t.read(); {
	case err != nil || t.usable():
		return err // another process may have been first
	case t.ended != nil:
		return t.ended
	case t.grant.Token.RefreshToken == "":
		return loginNeeded("the sign-in has ended, and came with no refresh token")
	}
	// Once the request has left, the old refresh token may be spent, so its answer must be waited for.
	token, err := t.grant.Server.Refresh(context.WithoutCancel(ctx), t.grant.Client, t.grant.Token.RefreshToken)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && (refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_client") {
		t.ended = loginNeeded("the sign-in has ended (%s)", refusal.ErrorCode)
		return t.ended
	}
	if err != nil {
		return tokenError(err, t.Secrets())
	}
	t.use(token)
	if err := t.config.save(t.grant); err != nil {
		slog.Error("renewed tokens could not be saved; they last only while this worker runs", "error", err)
	}
	return nil
}

func (t *Tokens) renewAsClient(ctx context.Context) (err error) {
	if t.grant.Server.Issuer == "" {
		t.grant.Server, err = oauthdiscovery.Discover(ctx, t.config.address.String(), t.config.options())
		if errors.Is(err, oauthdiscovery.ErrNoClientCredentials) {
			return loginNeeded("%w, so add token_file to oauth", err)
		}
		if err != nil {
			return err
		}
	}
	token, err := t.grant.Server.ClientToken(ctx, t.config.client())
	if err != nil {
		return tokenError(err, t.Secrets())
	}
	t.use(token)
	return nil
}

// use takes a new token on. Some servers issue the same access token again.
func (t *Tokens) use(token *oauth2.Token) {
	t.grant.Token = token
	t.refused.Store("")
	t.hide(token)
}

func (t *Tokens) hide(token *oauth2.Token) {
	fresh := []string{token.AccessToken, token.RefreshToken, t.grant.Client.Secret}
	t.recent = append(slices.DeleteFunc(t.recent, func(text string) bool { return slices.Contains(fresh, text) }), fresh...)
	t.recent = t.recent[max(0, len(t.recent)-maxHidden):]
	hidden := t.fixed
	for _, text := range t.recent {
		hidden.Add(text)
	}
	t.hidden.Store(&hidden)
}

// tokenError leaves out the body of a refusal, which may be a whole page.
func tokenError(err error, hidden *secrets.Set) error {
	reason := err.Error()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reason = strings.TrimSpace(fmt.Sprintf("HTTP %d %s %s", refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription))
	}
	return fmt.Errorf("the authorization server gave no token: %.300q", hidden.Hide(reason))
}
