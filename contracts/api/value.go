package api

import "encoding/json"

// Value is any JSON value, kept as written so that large integers stay exact.
type Value = json.RawMessage

// Text returns the content of a JSON string, and the JSON text of any other value.
func Text(v Value) string {
	var text string
	if len(v) > 0 && v[0] == '"' && json.Unmarshal(v, &text) == nil {
		return text
	}
	return string(v)
}
