package jsonx

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
)

// Equal compares values that [Unmarshal] has decoded. Numbers are equal by value, however they are spelt.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case json.Number:
		b, _ := b.(json.Number)
		x, aIsExact := new(big.Rat).SetString(a.String())
		y, bIsExact := new(big.Rat).SetString(b.String())
		return a == b || aIsExact && bIsExact && x.Cmp(y) == 0
	}
	return a == b
}

// Members decodes an object. Any other value has none.
func Members(object json.RawMessage) (members map[string]any) {
	_ = Unmarshal(object, &members)
	return members
}

// Includes reports whether an object has all the members of another, with equal values.
func Includes(whole, part map[string]any) bool {
	for name, wanted := range part {
		if value, ok := whole[name]; !ok || !Equal(wanted, value) {
			return false
		}
	}
	return true
}
