package console

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
)

const (
	sessionCookie    = "callyard"
	keySessionLength = 12 * time.Hour
	// oidcSessionLength is short because the issuer is not asked again: it is how long a role outlives its removal there.
	oidcSessionLength = time.Hour
)

// Sessions keeps who is signed in, where every replica finds it.
type Sessions interface {
	StartSession(ctx context.Context, token string, value any, expires time.Time) error
	// Session fails with contracts.NotFound once the session has expired or ended.
	Session(ctx context.Context, token string) (json.RawMessage, error)
	EndSession(ctx context.Context, token string) error
}

// session is what the record keeps under a cookie's random token.
type session struct {
	// Binding ties it to the key or the OIDC settings that let it in, so that it ends with them.
	// It is made with the token, which the record lacks, so the record is no help in guessing a key.
	Binding string `json:"seal"`
	// Key is the id of the stored key that let it in.
	Key string `json:"key,omitempty"`
	// Person is whom the issuer vouched for. A key's holder is looked up anew each time.
	Person *access.Principal `json:"person,omitempty"`
	Hints  []string          `json:"hints,omitempty"`
}

// viewer is who is signed in.
type viewer struct {
	access.Principal
	// CSRF is sent back by every form. It is empty where there is no authentication, and so no cookie to abuse.
	CSRF string
}

var errSignedOut = contracts.Errorf(contracts.Unauthenticated, "you are signed out; sign in again")

// keyedHash derives a value for one purpose from a token, which the value does not give away.
func keyedHash(token, purpose, secret string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(purpose + "\x00" + secret))
	return hex.EncodeToString(mac.Sum(nil))
}

func keyBinding(token, key string) string { return keyedHash(token, "key", key) }

func (c *console) issuerBinding(token string) string {
	return keyedHash(token, "oidc", string(jsonx.Must(c.Auth.OIDC)))
}

func (c *console) startSession(r *pageRequest, lasts time.Duration, describe func(token string) session) error {
	token := rand.Text()
	if err := c.Sessions.StartSession(r.Context(), token, describe(token), time.Now().Add(lasts)); err != nil {
		return err
	}
	c.setCookie(r, sessionCookie, token, lasts)
	return nil
}

func (c *console) identify(r *http.Request) (viewer, error) {
	if c.Auth.Open() {
		anyone, err := c.Auth.Identify(r.Context(), "")
		return viewer{Principal: anyone}, err
	}
	token := c.cookie(r, sessionCookie)
	stored, err := c.Sessions.Session(r.Context(), token)
	if errors.Is(err, contracts.NotFound) {
		return viewer{}, errSignedOut
	} else if err != nil {
		return viewer{}, err
	}
	var s session
	if err := json.Unmarshal(stored, &s); err != nil {
		return viewer{}, err
	}
	csrf := keyedHash(token, "csrf", "")
	if s.Person != nil && s.Binding == c.issuerBinding(token) {
		person, err := c.Auth.Complete(r.Context(), *s.Person)
		if err == nil && len(person.Aliases) == 0 {
			return viewer{}, errSignedOut // until a token says whose name it is, its votes could count as another person's
		}
		person.Hints = s.Hints
		return viewer{person, csrf}, err
	}
	key, err := c.keyOf(r.Context(), s, token)
	if errors.Is(err, contracts.NotFound) || err == nil && key.Status != api.KeyActive {
		return viewer{}, errSignedOut
	} else if err != nil {
		return viewer{}, err
	}
	holder, err := c.Auth.Holder(r.Context(), key)
	return viewer{holder, csrf}, err
}

// keyOf returns the key that let a session in, as it is now.
func (c *console) keyOf(ctx context.Context, s session, token string) (api.Key, error) {
	if s.Key != "" {
		return c.Auth.Stored.KeyWithID(ctx, s.Key)
	}
	for _, key := range c.Auth.Keys {
		if s.Binding == keyBinding(token, key.Key) {
			return key.Describe(), nil
		}
	}
	return api.Key{}, errSignedOut
}

func (c *console) signOut(r *pageRequest) error {
	if err := c.Sessions.EndSession(r.Context(), c.cookie(r.Request, sessionCookie)); err != nil {
		return err
	}
	c.setCookie(r, sessionCookie, "", -time.Second)
	return r.redirect("/sign-in")
}

// secure goes by the public URL, since TLS usually ends at a proxy.
func (c *console) secure() bool { return strings.HasPrefix(string(c.Links), "https:") }

// cookieName has the prefix that keeps a sibling domain from setting the cookie.
func (c *console) cookieName(name string) string {
	if c.secure() {
		return "__Host-" + name
	}
	return name
}

func (c *console) cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(c.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie uses Lax, so that a link in a chat message opens signed in.
func (c *console) setCookie(r *pageRequest, name, value string, lasts time.Duration) {
	http.SetCookie(r.w, &http.Cookie{
		Name: c.cookieName(name), Value: value, Path: "/", MaxAge: int(lasts.Seconds()),
		HttpOnly: true, Secure: c.secure(), SameSite: http.SameSiteLaxMode,
	})
}
