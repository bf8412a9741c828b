package client

import (
	"context"
	"crypto/ed25519"
	"iter"
	"strconv"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
)

// VerifySigned checks the whole audit trail against its signed checkpoints. The signatures are checked here, with
// the given keys. A checkpoint that is remembered, from an earlier result's Newest or from the log, must still be there.
//
// An error says that the check could not be made. What it has found is in the result's Faults.
func (c *Client) VerifySigned(ctx context.Context, keys []ed25519.PublicKey, remembered string) (none api.Verification, _ error) {
	v, err := signed.NewVerifier(keys, remembered)
	if err != nil {
		return none, err
	}
	if err := feed(pages[api.Checkpoint](ctx, c, route("audit", "checkpoints"), query("limit", "200")), v.Checkpoint); err != nil {
		return none, err
	}
	if v.Through() == 0 {
		return v.Result(), nil
	}
	through := query("through", strconv.FormatInt(v.Through(), 10))
	if err := feed(pages[api.SignedTask](ctx, c, route("audit", "signed-tasks"), through), v.Task); err != nil {
		return none, err
	}
	if err := feed(c.Verify(ctx, api.DefinitionsChain), v.Chain); err != nil {
		return none, err
	}
	if err := feed(pages[api.SignedKey](ctx, c, route("audit", "signed-keys"), query("limit", "1000")), v.Key); err != nil {
		return none, err
	}
	return v.Result(), nil
}

func feed[T any](items iter.Seq2[T, error], to func(T)) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		to(item)
	}
	return nil
}
