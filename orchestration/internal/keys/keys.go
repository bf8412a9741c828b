// Package keys holds the commands on API keys. Package access says who holds one.
package keys

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Service runs the commands. Its caller has checked the right, and has confined the context to the tenant.
type Service struct {
	Record *record.Store
	Auth   access.Config
}

// Create returns a key with its secret. With the digest of a form, it does so only once for that form.
func (s Service) Create(ctx context.Context, by access.Principal, order api.NewKey, form string) (created api.CreatedKey, err error) {
	// Such a key would guard nothing now, and would let its unknown maker in once there is authentication.
	if s.Auth.Open() {
		return created, contracts.Errorf(contracts.Conflict, "this orchestrator has no authentication, so a key would mean nothing; put a first admin under auth in its file")
	}
	order.ExpiresAt = order.ExpiresAt.UTC()
	if err := cmp.Or(check(order, s.Auth), checkExpiry(order.ExpiresAt), checkWithin(by, order)); err != nil {
		return created, err
	}
	created.Secret = access.KeyPrefix + rand.Text()
	created.Key, err = s.Record.CreateKey(ctx, order, created.Secret, by.Name, form)
	return created, err
}

// List returns the file's keys, and then the stored ones.
func (s Service) List(ctx context.Context, page record.Page) (api.List[api.Key], error) {
	list, err := s.Record.Keys(ctx, page)
	if page.Cursor == "" {
		list.Items = append(s.ofTheFile(ctx), list.Items...)
	}
	return list, err
}

// Find returns a stored key.
func (s Service) Find(ctx context.Context, id string) (api.Key, error) {
	key, err := s.Record.KeyWithID(ctx, id)
	if errors.Is(err, contracts.NotFound) || err == nil && !tenancy.Of(ctx).Reaches(key.Tenant) {
		return api.Key{}, contracts.Errorf(contracts.NotFound, "there is no such key")
	}
	return key, err
}

func (s Service) ofTheFile(ctx context.Context) []api.Key {
	keys := []api.Key{}
	for _, key := range s.Auth.Keys {
		if tenancy.Of(ctx).Reaches(key.Tenant) {
			keys = append(keys, key.Describe())
		}
	}
	return keys
}

// Expire sets when a key stops working. The zero time means never.
func (s Service) Expire(ctx context.Context, by access.Principal, id string, at time.Time) (api.Key, error) {
	if err := checkExpiry(at); err != nil {
		return api.Key{}, err
	}
	key, err := s.Record.ExpireKey(ctx, id, at.UTC(), by.Name, func(key api.Key) error { return checkWithin(by, key.NewKey) })
	return key, s.explain(ctx, id, err)
}

// Revoke ends a key.
func (s Service) Revoke(ctx context.Context, by access.Principal, id string) (api.Key, error) {
	key, err := s.Record.RevokeKey(ctx, id, by.Name)
	return key, s.explain(ctx, id, err)
}

// explain helps whoever has named a key of the file, which has no id.
func (s Service) explain(ctx context.Context, id string, err error) error {
	if errors.Is(err, contracts.NotFound) && slices.ContainsFunc(s.ofTheFile(ctx), func(key api.Key) bool { return key.Name == id }) {
		return contracts.Errorf(contracts.Conflict, "%q names a key of the orchestrator's file, which can be changed only there; a stored key is named by its id", id)
	}
	return err
}
