package schema

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// walk visits a schema, and then each of the schemas inside it.
func walk(node any, visit func(object)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			walk(item, visit)
		}
	case object:
		visit(node)
		for keyword, value := range node {
			switch keyword {
			case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
				named, _ := value.(object)
				for _, member := range named {
					walk(member, visit)
				}
			case "items", "prefixItems", "additionalItems", "contains", "unevaluatedItems", "additionalProperties",
				"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
				walk(value, visit)
			}
		}
	}
}

func list(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

func hasType(node object, name string) bool { return slices.Contains(list(node["type"]), any(name)) }

// Resolve follows a reference within the schema, and returns nil if it leads nowhere.
func Resolve(root map[string]any, ref any) map[string]any {
	pointer, _ := url.PathUnescape(fmt.Sprint(ref))
	steps := strings.Split(pointer, "/")
	if steps[0] != "#" {
		return nil
	}
	var node any = root
	for _, step := range steps[1:] {
		members, _ := node.(object)
		items, _ := node.([]any)
		node = members[pointerUnescapes.Replace(step)]
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(items) {
			node = items[index]
		}
	}
	found, _ := node.(object)
	return found
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")
