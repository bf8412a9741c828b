package wholevalue

import (
	"encoding/json"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/internal/jsonx"
)

// maxExponent keeps 1e999999999 from being written out.
const maxExponent = 400

// Number returns a JSON number without an exponent, exactly.
func Number(n json.Number) string {
	if !strings.ContainsAny(string(n), "eE") || len(n) > maxExponent {
		return string(n)
	}
	exact, err := decimal.NewFromString(string(n))
	if err != nil || exact.Exponent() > maxExponent || exact.Exponent() < -maxExponent {
		return string(n)
	}
	return exact.String()
}

// maxNesting is how often JSON is unpacked from a text. Each time makes another copy of all that is in it.
const maxNesting = 3

// Walk visits each text, number and key of a JSON value, in no order. It also looks into a text that is JSON itself.
func Walk(value json.RawMessage, visit func(part string, isKey bool)) { unpack(value, 0, visit) }

func unpack(value json.RawMessage, nesting int, visit func(string, bool)) {
	var decoded any
	_ = jsonx.Unmarshal(value, &decoded) // an absent value has no parts
	walk(decoded, nesting, visit)
}

func walk(value any, nesting int, visit func(string, bool)) {
	switch value := value.(type) {
	case json.Number:
		visit(Number(value), false)
	case string:
		if nesting < maxNesting && (strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")) && json.Valid([]byte(value)) {
			unpack(json.RawMessage(value), nesting+1, visit)
		}
		visit(value, false)
	case []any:
		for _, item := range value {
			walk(item, nesting, visit)
		}
	case map[string]any:
		for key, member := range value {
			visit(key, true)
			walk(member, nesting, visit)
		}
	}
}
