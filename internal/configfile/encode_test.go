package configfile

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

func TestEncodeIsForPeopleToRead(t *testing.T) {
	written, err := Encode(json.RawMessage(`{"z":{"id":9007199254740993,"none":null},"a":["x","y"],"steps":[{"to":"{{ input.to }}","body":"Dear ${NAME},\n\nwelcome."}]}`))
	require.NoError(t, err)
	assert.Equal(t, `z:
  id: 9007199254740993
  none: null
a: [x, y]
steps:
  - to: "{{ input.to }}"
    body: |-
      Dear $${NAME},

      welcome.
`, written)
}

func FuzzDecodeReadsWhatEncodeWrote(f *testing.F) {
	for _, seed := range []string{
		"", " ", "true", "null", "No", "007", "1e999", "a: b # c", "${HOME} $${HOME} ${{ x }} ${A:-b}", "one\n  two\n", "one \ntwo\n\n", "\ttab\r\n",
		"\u202e\u0085\u2028\ufffd\ufeff\x00", "größe 😀", `"\`, "*", "---", "<<",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			t.Skip()
		}
		want := jsonx.Must(map[string]any{
			"text": s, "list": []any{s}, "keys": map[string]any{text.Line(text.Head(s, 16)): []any{map[string]any{"a": s, "b": []any{}}}},
			"numbers": json.RawMessage(`[1e999,-0,1.50,123456789012345678901234567890]`), "z": s,
		})
		written, err := Encode(want)
		require.NoError(t, err)
		var got json.RawMessage
		_, err = Decode("file", written, &got, From(func(string) (string, bool) { return "", false }))
		require.NoError(t, err, written)
		assert.Equal(t, string(want), string(got), written)
	})
}
