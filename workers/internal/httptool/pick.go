package httptool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// Pick names the fields of a response to keep, such as customer.name. A path goes through lists, and * is any key.
type Pick []string

// Check refuses a path that could match nothing.
func (p Pick) Check() error {
	for _, path := range p {
		if slices.Contains(strings.Split(path, "."), "") || strings.ContainsAny(path, "[]") || strings.HasPrefix(path, "$.") {
			return fmt.Errorf("pick: %q is not keys joined by dots, such as items.name", path)
		}
	}
	return nil
}

// from returns a body that is not JSON as it is.
func (p Pick) from(body []byte) []byte {
	var value any
	if len(p) == 0 || !json.Valid(body) || jsonx.Unmarshal(body, &value) != nil {
		return body
	}
	return jsonx.Must(p.keep(value))
}

func (p Pick) keep(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = p.keep(item)
		}
	case map[string]any:
		for key, member := range value {
			if slices.Contains(p, key) || slices.Contains(p, "*") {
				continue
			}
			if below := p.below(key); len(below) > 0 && hasFields(member) {
				value[key] = below.keep(member)
			} else {
				delete(value, key)
			}
		}
	}
	return value
}

func (p Pick) below(key string) (rest Pick) {
	for _, path := range p {
		for _, step := range []string{key + ".", "*."} {
			if tail, ok := strings.CutPrefix(path, step); ok {
				rest = append(rest, tail)
			}
		}
	}
	return rest
}

func hasFields(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}
