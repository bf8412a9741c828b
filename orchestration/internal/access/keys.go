package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// KeyPrefix begins the secret of every stored key, so that scanners can find one that has leaked.
const KeyPrefix = "callyard_"

// Key is an API key of the file, and whom it stands for.
type Key struct {
	Principal
	Key       string `json:"key"`
	ExpiresAt string `json:"expires_at" doc:"When it stops working: 2027-03-01, which begins in UTC, or 2027-03-01T09:00:00Z."`
}

// Expiry is zero for a key that does not expire.
func (k Key) Expiry() (at time.Time, err error) {
	if k.ExpiresAt == "" {
		return at, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err = time.Parse(layout, k.ExpiresAt); err == nil {
			return at, nil
		}
	}
	return at, fmt.Errorf("%q is not a time such as 2027-03-01 or 2027-03-01T09:00:00Z", k.ExpiresAt)
}

// Describe returns the key as it is now, without its secret.
func (k Key) Describe() api.Key {
	key := api.Key{NewKey: api.NewKey{Name: k.Name, Roles: k.Roles, Tenant: k.Tenant, Agents: k.Agents, Tools: k.Tools}, Status: api.KeyActive}
	if key.ExpiresAt, _ = k.Expiry(); !key.ExpiresAt.IsZero() && !time.Now().Before(key.ExpiresAt) {
		key.Status = api.KeyExpired
	}
	return key
}

// StoredKeys are those that were created by API. They are read for each request, so a revocation holds at once on every replica.
type StoredKeys interface {
	// These two fail with contracts.NotFound.
	KeyWithSecret(ctx context.Context, secret string) (api.Key, error)
	KeyWithID(ctx context.Context, id string) (api.Key, error)
	HasKeys(ctx context.Context) (bool, error)
}

var errNoKey = contracts.Errorf(contracts.Unauthenticated, "send a valid key or token as Authorization: Bearer KEY")

// CheckKey returns the active key that has the secret. A wrong one counts against the limit on failures.
func (a *Authenticator) CheckKey(ctx context.Context, secret string) (key api.Key, err error) {
	if secret == "" {
		return key, errNoKey
	}
	try := attemptOf(ctx, secret)
	if err := a.limited(ctx, try, a.failures.before(try, time.Now())); err != nil {
		return key, err
	}
	key, err = a.activeKey(ctx, secret)
	if err = a.settle(ctx, try, err); err != nil {
		return api.Key{}, err
	}
	return key, nil
}

func (a *Authenticator) activeKey(ctx context.Context, secret string) (api.Key, error) {
	if key, inFile := a.keys[sha256.Sum256([]byte(secret))]; inFile {
		return active(key.Describe(), nil)
	}
	if strings.HasPrefix(secret, KeyPrefix) {
		return active(a.Stored.KeyWithSecret(ctx, secret))
	}
	return api.Key{}, errNoKey
}

func active(key api.Key, err error) (api.Key, error) {
	switch {
	case errors.Is(err, contracts.NotFound):
		return api.Key{}, errNoKey
	case err == nil && key.Status != api.KeyActive:
		return api.Key{}, contracts.Errorf(contracts.Unauthenticated, "this key is %s", key.Status)
	}
	return key, err
}

// Holder returns whom an active key stands for.
func (a *Authenticator) Holder(ctx context.Context, key api.Key) (Principal, error) {
	return a.Complete(ctx, Principal{Name: key.Name, Roles: key.Roles, Tenant: key.Tenant, Grant: Grant{key.Agents, key.Tools}})
}
