package sensitive

import (
	"encoding/json"

	"callyard.dev/callyard/internal/jsonx"
)

// Values returns the texts and numbers that [Arguments] would mask.
func Values(arguments json.RawMessage, names []string) []string {
	_, values := split(arguments, names)
	return values
}

// Throughout is [Arguments], and also puts every other key, text and number through a mask from [Quotes].
// A number is masked only whole, so that an amount of 1200 stays readable beside a code of 12.
func Throughout(arguments json.RawMessage, names []string, mask func(string) string) json.RawMessage {
	var visit func(value any) any
	visit = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			masked := make(map[string]any, len(value))
			for key, member := range value {
				// Two keys must not become one, or a member would go unseen.
				key = mask(key)
				for _, taken := masked[key]; taken; _, taken = masked[key] {
					key += "'"
				}
				masked[key] = visit(member)
			}
			return masked
		case []any:
			for i, item := range value {
				value[i] = visit(item)
			}
		case string:
			if value != Mask {
				return mask(value)
			}
		case json.Number:
			if mask(value.String()) == Mask {
				return Mask
			}
		}
		return value
	}
	withoutMembers, _ := split(arguments, names)
	return jsonx.Must(visit(withoutMembers))
}
