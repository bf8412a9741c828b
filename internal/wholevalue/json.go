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

// Walk visits each text, number and key of a JSON value, in no order. It also looks into a text that is JSON itself.
func Walk(value json.RawMessage, visit func(part string, isKey bool)) {
	var decoded any
	_ = jsonx.Unmarshal(value, &decoded) // an absent value has no parts
	walk(decoded, visit)
}

func walk(value any, visit func(string, bool)) {
	switch value := value.(type) {
	case json.Number:
		visit(Number(value), false)
	case string:
		if (strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")) && json.Valid([]byte(value)) {
			Walk(json.RawMessage(value), visit)
		}
		visit(value, false)
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	case map[string]any:
		for key, member := range value {
			visit(key, true)
			walk(member, visit)
		}
	}
}
