package fields

import (
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Ordered writes an object whose members are sorted, but for those that last names, which end it in that order.
// So a body can begin with what stays the same from round to round.
func Ordered(body map[string]any, last ...string) json.RawMessage {
	keys := slices.Sorted(maps.Keys(body))
	slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(last, a) - slices.Index(last, b) })
	return jsonx.InOrder(body, keys)
}

// Extra is what is left of a model's extra while a format puts its keys where it has them.
type Extra map[string]api.Value

// Take removes a key, and returns its value or nil.
func (e Extra) Take(key string) any {
	defer delete(e, key)
	return Decode(e[key])
}

// TakeList is Take for a key that holds a list or its only item.
func (e Extra) TakeList(key string) any {
	value := e.Take(key)
	if item, alone := value.(string); alone {
		return []any{item}
	}
	return value
}

// AddTo adds the keys to a body. An object that is there already, such as the one with the answer's schema, keeps its other members.
func (e Extra) AddTo(body map[string]any) {
	for key, value := range e {
		earlier, isThere := body[key].(object)
		if more, isObject := Decode(value).(object); isThere && isObject {
			maps.Copy(earlier, more)
		} else {
			body[key] = value
		}
	}
}

// Nest sets a member of the object under a key, unless the value is nil.
func Nest(body map[string]any, key, member string, value any) {
	if value != nil {
		Add(body, key, object{member: value})
	}
}
