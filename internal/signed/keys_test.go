package signed

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysAreReadAsPeopleSaveThem(t *testing.T) {
	private, public := NewPair()
	onWindows := func(pem []byte) []byte {
		return append([]byte("\uFEFF"), bytes.ReplaceAll(pem, []byte("\n"), []byte("\r\n"))...)
	}
	key, err := ParsePrivateKey(onWindows(private))
	require.NoError(t, err)
	_, other := NewPair()
	keys, err := ParsePublicKeys(slices.Concat(onWindows(other), onWindows(public)))
	require.NoError(t, err)

	statement := Sign(key, Statement{Kind: Erasure})
	_, err = open(keys, Erasure, statement)
	assert.NoError(t, err)
	_, err = open(keys, Deletion, statement)
	assert.Error(t, err, "one kind does not pass for another")

	_, err = ParsePublicKeys(private)
	assert.ErrorContains(t, err, "where BEGIN PUBLIC KEY is needed")
	_, err = ParsePrivateKey([]byte("audit.key"))
	assert.ErrorContains(t, err, "holds no key in PEM")
	_, err = NewVerifier(keys, "12")
	assert.ErrorContains(t, err, "NUMBER:HASH")
}
