package expr

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
)

func TestTemplates(t *testing.T) {
	variables := Variables{"v": json.RawMessage(`{"id":9007199254740993,"price":2.5,"name":"<Ü> {{ v.id }}","list":[1,2],"none":null}`)}
	for source, want := range map[string]string{
		"{{ v.id }}":                        `9007199254740993`,
		"{{ v.list }}":                      `[1,2]`,
		"{{ v.none }}":                      `null`,
		"{{ v.price > 2 }}":                 `true`,
		"{{ double(v.list[1]) * v.price }}": `5`,
		"{{ v.name }}":                      `"<Ü> {{ v.id }}"`,
		"No. {{ v.id }}: {{ v.list }}":      `"No. 9007199254740993: [1,2]"`,
		"{{ {'a': {'b': 1}} }}":             `{"a":{"b":1}}`,
		"{{ '{{' }}":                        `"{{"`,
		"":                                  `""`,
	} {
		template, err := NewScope("v").Template(jsonx.Must(source))
		require.NoError(t, err, source)
		filled, err := template.Fill(variables)
		assert.NoError(t, err, source)
		assert.Equal(t, want, string(filled), source)
	}
}
