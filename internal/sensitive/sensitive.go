// Package sensitive masks the arguments that a tool or a policy has marked.
package sensitive

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// Mask stands for a value.
const Mask = "[masked]"

// Arguments masks the members that have one of the names, at any depth.
func Arguments(arguments json.RawMessage, names []string) json.RawMessage {
	if len(names) == 0 || len(arguments) == 0 {
		return arguments
	}
	masked, _ := split(arguments, names)
	return jsonx.Must(masked)
}

// Text masks, wherever text quotes them, the values that Arguments would.
func Text(text string, arguments json.RawMessage, names []string) string {
	return Quotes(arguments, names)(text)
}

// Quotes is Text for many texts.
func Quotes(arguments json.RawMessage, names []string) (mask func(text string) string) {
	if len(names) == 0 {
		return func(text string) string { return text }
	}
	_, values := split(arguments, names)
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, Mask, url.QueryEscape(value), Mask, strings.Trim(string(jsonx.Must(value)), `"`), Mask)
	}
	return strings.NewReplacer(pairs...).Replace
}

func split(arguments json.RawMessage, names []string) (masked any, values []string) {
	var visit func(value any, hidden bool)
	visit = func(value any, hidden bool) {
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				if visit(member, hidden || slices.Contains(names, key)); slices.Contains(names, key) {
					value[key] = Mask
				}
			}
		case []any:
			for _, item := range value {
				visit(item, hidden)
			}
		case string, json.Number:
			if text := fmt.Sprint(value); hidden && strings.Trim(text, `"`) != "" {
				values = append(values, text)
			}
		}
	}
	_ = jsonx.Unmarshal(arguments, &masked) // absent arguments hold nothing
	visit(masked, false)
	return masked, values
}
