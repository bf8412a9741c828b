package connection

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/record"
)

// MinKeyLength is the least that a key's text may have.
const MinKeyLength = 32

// keyring seals with its first key, and opens with any.
type keyring []key

type key struct {
	id string
	cipher.AEAD
}

func newKeyring(texts []string) (ring keyring, _ error) {
	const keyBytes, idBytes = 32, 6
	for _, text := range texts {
		derived, err := hkdf.Key(sha256.New, []byte(strings.TrimSpace(text)), nil, "callyard connections", keyBytes+idBytes)
		if err != nil {
			return nil, err
		}
		block, _ := aes.NewCipher(derived[:keyBytes]) // the length is right
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		if id := hex.EncodeToString(derived[keyBytes:]); ring.index(id) < 0 {
			ring = append(ring, key{id, aead})
		}
	}
	return ring, nil
}

func (ring keyring) index(id string) int {
	return slices.IndexFunc(ring, func(k key) bool { return k.id == id })
}

// binding keeps a sealed value from being opened in another account's row.
func binding(to Account) []byte { return fmt.Appendf(nil, "%q %q %q", to.Tenant, to.User, to.Name) }

func (ring keyring) seal(to Account, value any) record.Sealed {
	sealed := ring[0].Seal(nil, nil, jsonx.Must(value), binding(to))
	return record.Sealed{Key: ring[0].id, Text: base64.StdEncoding.EncodeToString(sealed)}
}

func open[T any](ring keyring, of Account, sealed record.Sealed) (value T, _ error) {
	at := ring.index(sealed.Key)
	if at < 0 {
		return value, fmt.Errorf("it is encrypted with the key %s, which connection_keys lacks", sealed.Key)
	}
	stored, _ := base64.StdEncoding.DecodeString(sealed.Text) // what is malformed does not open
	plain, err := ring[at].Open(nil, nil, stored, binding(of))
	if err != nil || json.Unmarshal(plain, &value) != nil {
		return value, errors.New("its stored form has been altered, or belongs to another user")
	}
	return value, nil
}

// Keys lists this replica's keys, and then any other that a stored value needs.
func (s *Service) Keys(ctx context.Context) ([]api.ConnectionKey, error) {
	keys := make([]api.ConnectionKey, len(s.keys))
	for i, k := range s.keys {
		keys[i] = api.ConnectionKey{ID: k.id, Position: i + 1}
	}
	used, err := s.record.KeyUses(ctx)
	for _, k := range used {
		if at := s.keys.index(k.ID); at >= 0 {
			keys[at].Uses = k.Uses
		} else {
			keys = append(keys, k)
		}
	}
	return keys, err
}

// Reseal moves tokens from the later keys to the first. When its time is over, the next sweep goes on.
func (s *Service) Reseal(ctx context.Context) (failure error) {
	for _, old := range s.keys[min(1, len(s.keys)):] {
		failure = errors.Join(failure, s.resealClients(ctx, old.id))
		for after, more := "", true; more; {
			rows, err := s.record.SealedWith(ctx, old.id, after)
			for _, row := range rows {
				if ctx.Err() != nil {
					return failure
				}
				if opened, unfit := open[tokens](s.keys, row.Account(), row.Sealed); unfit != nil {
					failure = fmt.Errorf("the token of %s stays under its old key: %w", row.ID, unfit)
				} else if err := s.record.Reseal(ctx, row, s.keys.seal(row.Account(), opened)); err != nil {
					return err
				}
				after = row.ID
			}
			if more = len(rows) > 0; err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
	return failure
}
