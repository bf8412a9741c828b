// Package signed holds what an orchestrator signs of the audit trail, and checks it. It does no I/O.
package signed

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
)

const privateBlock, publicBlock = "PRIVATE KEY", "PUBLIC KEY"

// NewPair returns a private and a public key in PEM, as openssl writes them.
func NewPair() (private, public []byte) {
	// None of these can fail for Ed25519.
	publicKey, privateKey, _ := ed25519.GenerateKey(nil)
	private, _ = x509.MarshalPKCS8PrivateKey(privateKey)
	public, _ = x509.MarshalPKIXPublicKey(publicKey)
	return pem.EncodeToMemory(&pem.Block{Type: privateBlock, Bytes: private}), pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: public})
}

// ParsePrivateKey reads one key in PEM.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	keys, err := parse[ed25519.PrivateKey](text, privateBlock, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return nil, err
	}
	if len(keys) > 1 {
		return nil, fmt.Errorf("holds %d keys, and only one can sign", len(keys))
	}
	return keys[0], nil
}

// ParsePublicKeys reads one or more keys in PEM.
func ParsePublicKeys(text []byte) ([]ed25519.PublicKey, error) {
	return parse[ed25519.PublicKey](text, publicBlock, x509.ParsePKIXPublicKey)
}

func parse[Key any](text []byte, kind string, decode func([]byte) (any, error)) (keys []Key, _ error) {
	text = bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\uFEFF"), nil))
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != kind {
			return nil, fmt.Errorf("begins with BEGIN %s, where BEGIN %s is needed", block.Type, kind)
		}
		decoded, err := decode(block.Bytes)
		key, ok := decoded.(Key)
		if err != nil || !ok {
			return nil, errors.New("is not an Ed25519 key; `callyard audit keygen` makes one")
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("holds no key in PEM, which has lines from -----BEGIN %[1]s----- to -----END %[1]s-----", kind)
	}
	return keys, nil
}

// Fingerprint names a key in statements and messages.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:8])
}
