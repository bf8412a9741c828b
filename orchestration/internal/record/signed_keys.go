package record

import (
	"cmp"
	"context"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
)

// SignedKeys lists the keys that work, with what vouches for each. A page may hold fewer than its limit.
func (r Reader) SignedKeys(ctx context.Context, page Page) (api.List[api.SignedKey], error) {
	events, eventsErr := all(ctx, r, docColumn[struct{ Data api.KeyChanged }], `SELECT doc FROM definition_events WHERE doc LIKE '%"type":"key.changed"%' ORDER BY seq`)
	// The keys are read second, so that one which is revoked meanwhile is not taken for revived.
	stored, err := r.storedKeys(ctx, page)
	list := api.List[api.SignedKey]{Items: []api.SignedKey{}, Next: stored.Next}
	revoked, expiry := map[string]bool{}, map[string]time.Time{}
	for _, event := range events {
		change := event.Data
		revoked[change.Key], expiry[change.Key] = revoked[change.Key] || change.Change == keyRevoked, change.ExpiresAt
	}
	for _, key := range stored.Items {
		if key.now().Status != api.KeyActive {
			continue
		}
		receipt, failed := r.receipt(ctx, signed.APIKey, key.ID)
		overdue := !expiry[key.ID].IsZero() && expiry[key.ID].Before(Now().Add(-timeout))
		list.Items = append(list.Items, api.SignedKey{ID: key.ID, Name: key.Name, Digest: key.signedDigest(), Creation: receipt, Revived: revoked[key.ID] || overdue})
		err = cmp.Or(err, failed)
	}
	return list, cmp.Or(eventsErr, err)
}
