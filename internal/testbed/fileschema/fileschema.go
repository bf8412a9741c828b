// Package fileschema keeps the published JSON Schemas of Callyard's files true to the types that read them.
package fileschema

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
)

var update = flag.Bool("update-schemas", false, "write the published schemas anew")

// Check fails unless the named file holds the schema of T, and the example files pass it.
func Check[T any](t *testing.T, name string, examples ...string) {
	t.Helper()
	want, err := json.MarshalIndent(configfile.JSONSchema[T](), "", "  ")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(name, append(want, '\n'), 0o600))
	}
	published, err := os.ReadFile(name)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(published), "run this test with -update-schemas")

	compiled, err := schema.Compile(published)
	require.NoError(t, err)
	for _, example := range examples {
		var content json.RawMessage
		_, err := configfile.Inspect(example, &content)
		require.NoError(t, err)
		_, err = compiled.Check(content)
		require.NoError(t, err, example)
	}
}
