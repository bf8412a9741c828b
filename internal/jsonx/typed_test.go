package jsonx

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTypedTakesCurlyQuotesAroundATextAndKeepsThoseInside(t *testing.T) {
	for typed, want := range map[string]string{
		`{“a”: “b”}`:                     `{"a":"b"}`,
		`{“a”:”b”, "n": 1.10}`:           `{"a":"b","n":1.10}`,
		`{„a“: “”}`:                      `{"a":""}`,
		`{"a": "say “hi”", “b”: “it’s”}`: `{"a":"say “hi”","b":"it’s"}`,
		`[“he said “a”, “b” and left”]`:  `["he said “a”, “b” and left"]`,
		`["a”, “b"]`:                     `["a”, “b"]`,
		"\uFEFF{\"a\": \"\\\"”\"}\r\n":   `{"a":"\"”"}`,
	} {
		got, err := Typed(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, string(got))
	}
	for typed, want := range map[string]string{
		`{“a”: “5” nails”}`: `line 1 cannot be read from nails"}. Put straight quotes (") around each text`,
		"{\n\"a\": 1,\n}":   "line 3 cannot be read from }",
		`{"a": [1`:          "it ends too early; a closing quote or bracket is missing",
	} {
		_, err := Typed(typed)
		require.EqualError(t, err, want)
	}
}
