package model

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

var opaqueKey = regexp.MustCompile(`reasoning|thinking|thought|signature|^extra_content$|^provider_specific_fields$`)

// isOpaque reports whether a field is the provider's own, to be given back to it unread.
func isOpaque(key string) bool { return opaqueKey.MatchString(key) }

// isProse reports whether a field arrives in fragments. Any other is restated whole.
func isProse(key string) bool {
	return slices.Contains([]string{"text", "summary", "thinking", "reasoning", "reasoning_content", "reasoning_text"}, key)
}

func mergeObjects(into, more object) object {
	for key, value := range more {
		into = mergeField(into, key, value)
	}
	return into
}

// prose is a field's fragments. Joining them at each one would take quadratic time.
type prose []string

func (p prose) MarshalJSON() ([]byte, error) { return jsonx.Marshal(strings.Join(p, "")) }

// mergeField adds a fragment of a field to what has come of it so far.
func mergeField(into object, key string, fragment any) object {
	if into == nil {
		into = object{}
	}
	switch earlier := into[key].(type) {
	case string:
		if more, ok := fragment.(string); ok && isProse(key) {
			fragment = prose{earlier, more}
		} else if fragment == "" {
			fragment = earlier
		}
	case prose:
		if more, ok := fragment.(string); ok {
			earlier = append(earlier, more)
			fragment = earlier
		}
	case object:
		if more, ok := fragment.(object); ok {
			fragment = mergeObjects(earlier, more)
		}
	case []any:
		if more, ok := fragment.([]any); ok {
			fragment = mergeBlocks(earlier, more)
		}
	}
	if fragment != nil {
		into[key] = fragment
	}
	return into
}

// mergeBlocks joins the fragments of each block, since a signature holds only for the whole.
func mergeBlocks(blocks, more []any) []any {
	for _, fragment := range more {
		next, _ := fragment.(object)
		i := len(blocks) - 1
		for next["index"] != nil && i > 0 && !sameBlock(blocks[i], next) {
			i--
		}
		if i >= 0 && sameBlock(blocks[i], next) {
			mergeObjects(blocks[i].(object), next)
		} else {
			blocks = append(blocks, fragment)
		}
	}
	return blocks
}

func sameBlock(earlier any, next object) bool {
	block, _ := earlier.(object)
	same := func(key string) bool {
		return block[key] == nil || next[key] == nil || reflect.DeepEqual(block[key], next[key])
	}
	// Encrypted data comes whole, and a signature closes its block.
	closed := block["data"] != nil || block["signature"] != nil && block["signature"] != ""
	return block != nil && next != nil && !closed && same("type") && same("index") && same("id")
}

// store returns fields as JSON, or nil if there are none or they nest too deeply to be recorded.
func store(fields object) json.RawMessage {
	stored := jsonx.Shallow(jsonx.Must(fields))
	if len(fields) == 0 || stored[0] != '{' {
		return nil
	}
	return stored
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func decode(value json.RawMessage) (decoded any) {
	_ = jsonx.Unmarshal(value, &decoded) // an absent value is nil
	return decoded
}

// textOf reads a string, and takes any other value as it is written.
func textOf(value json.RawMessage) string {
	if !present(value) {
		return ""
	}
	return api.Text(value)
}
