package console

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

const (
	// signInCookie holds a secret and the page to return to, while its browser is at the issuer.
	signInCookie    = "callyard-trip"
	signInTimeout   = 10 * time.Minute
	exchangeTimeout = 10 * time.Second
)

func (c *console) offersOIDC() bool { return c.Auth.OIDC != nil && c.Auth.OIDC.ClientID != "" }

func (c *console) signInPage(r *pageRequest) error {
	if c.Auth.Open() {
		return r.redirect("/")
	}
	stored, err := c.Auth.Stored.HasKeys(r.Context())
	if err != nil {
		return err
	}
	return r.render("signin", "Sign in", struct {
		Keys, OIDC bool
		Next       string
	}{len(c.Auth.Keys) > 0 || stored, c.offersOIDC(), localPath(r.query("next"))})
}

func (c *console) signInWithKey(r *pageRequest) error {
	secret := strings.TrimSpace(r.field("key"))
	key, err := c.Auth.CheckKey(r.Context(), secret)
	if errors.Is(err, contracts.Unauthenticated) {
		return contracts.Errorf(contracts.Forbidden, "that key is not known, or works no more")
	} else if err != nil {
		return err
	}
	describe := func(token string) session { return session{Binding: keyBinding(token, secret), Key: key.ID} }
	if err := c.startSession(r, keySessionLength, describe); err != nil {
		return err
	}
	return r.redirect(localPath(r.field("next")))
}

// localPath keeps a link from sending someone to another site after they have signed in.
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) || path != text.Line(path) {
		return "/"
	}
	return path
}

// signInSecret is what the state, the nonce and the PKCE verifier of one OIDC sign-in are derived from.
type signInSecret string

func (s signInSecret) state() string    { return keyedHash(string(s), "state", "") }
func (s signInSecret) nonce() string    { return keyedHash(string(s), "nonce", "") }
func (s signInSecret) verifier() string { return keyedHash(string(s), "pkce", "") }

func (c *console) client(ctx context.Context) (*oauth2.Config, error) {
	if !c.offersOIDC() {
		return nil, contracts.Errorf(contracts.NotFound, "single sign-on needs auth.oidc.client_id in the orchestrator's file")
	}
	provider, err := c.Auth.Provider(ctx)
	if err != nil {
		return nil, err
	}
	scopes := c.Auth.OIDC.Scopes
	if scopes == nil {
		scopes = []string{"profile", "email"}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	return &oauth2.Config{
		ClientID: c.Auth.OIDC.ClientID, ClientSecret: c.Auth.OIDC.ClientSecret, Endpoint: provider.Endpoint(), Scopes: scopes,
		RedirectURL: string(c.Links) + "/sign-in/callback",
	}, nil
}

func (c *console) startOIDCSignIn(r *pageRequest) error {
	client, err := c.client(r.Context())
	if err != nil {
		return err
	}
	secret := signInSecret(rand.Text())
	c.setCookie(r, signInCookie, url.Values{"secret": {string(secret)}, "next": {r.query("next")}}.Encode(), signInTimeout)
	return r.redirect(client.AuthCodeURL(secret.state(), oidc.Nonce(secret.nonce()), oauth2.S256ChallengeOption(secret.verifier())))
}

func (c *console) finishOIDCSignIn(r *pageRequest) error {
	kept, _ := url.ParseQuery(c.cookie(r.Request, signInCookie))
	secret := signInSecret(kept.Get("secret"))
	if secret == "" || r.query("state") != secret.state() {
		return c.Auth.SignInFailed(r.Context(), r.URL.RawQuery,
			contracts.Errorf(contracts.Forbidden, "this sign-in took too long, or did not begin in this browser at %s", string(c.Links)))
	}
	c.setCookie(r, signInCookie, "", -time.Second)
	if refusal := r.query("error"); refusal != "" {
		return contracts.Errorf(contracts.Forbidden, "the issuer refused the sign-in: %s %s", refusal, r.query("error_description"))
	}
	person, err := c.exchangeCode(r.Context(), r.query("code"), secret)
	if errors.Is(err, contracts.Forbidden) || errors.Is(err, contracts.Unauthenticated) {
		return c.Auth.SignInFailed(r.Context(), r.URL.RawQuery, err)
	} else if err != nil {
		return err
	}
	describe := func(token string) session {
		return session{Binding: c.issuerBinding(token), Person: &person, Hints: person.Hints}
	}
	if err := c.startSession(r, oidcSessionLength, describe); err != nil {
		return err
	}
	return r.redirect(localPath(kept.Get("next")))
}

func (c *console) exchangeCode(ctx context.Context, code string, secret signInSecret) (access.Principal, error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	client, err := c.client(ctx)
	if err != nil {
		return access.Principal{}, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(secret.verifier()))
	if err != nil {
		slog.WarnContext(ctx, "the OIDC issuer gave no token for a sign-in", "error", err)
		if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered && refusal.ErrorCode == "invalid_grant" {
			return access.Principal{}, contracts.Errorf(contracts.Forbidden, "the issuer does not know this sign-in's code; sign in again")
		}
		return access.Principal{}, contracts.Errorf(contracts.Unavailable, "the issuer did not complete the sign-in; see the orchestrator's log")
	}
	raw, _ := tokens.Extra("id_token").(string)
	person, token, err := c.Auth.VerifyToken(ctx, raw, client.ClientID)
	if err == nil && token.Nonce != secret.nonce() {
		err = contracts.Errorf(contracts.Forbidden, "the issuer's token is for another sign-in")
	}
	return person, err
}
