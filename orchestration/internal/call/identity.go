package call

import (
	"encoding/json"
	"math/big"

	"callyard.dev/callyard/internal/jsonx"
)

// Identity is equal for calls that ask for the same thing, however their numbers are spelt.
func (c Call) Identity() string {
	var arguments any
	_ = jsonx.Unmarshal(c.Arguments, &arguments) // a refused call has none
	return string(jsonx.Must([]any{c.Tool, byValue(arguments)}))
}

func byValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = byValue(member)
		}
	case []any:
		for i, item := range value {
			value[i] = byValue(item)
		}
	case json.Number:
		if exact, ok := new(big.Rat).SetString(value.String()); ok {
			return exact.RatString()
		}
	}
	return value
}
