package authoring

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shape is a part of a JSON Schema, with what it refers to and what it may be merged in. Its zero value allows anything.
type shape struct {
	root, own map[string]any
	// ofTool says that its type is worth telling. A file takes a variable for a value of any type.
	ofTool, required bool
}

// maxMerges ends a schema that refers to itself.
const maxMerges = 50

// below returns the shape of another part of the same schema.
func (s shape) below(part any) shape {
	merged := shape{root: s.root, ofTool: s.ofTool}
	parts := []any{part}
	for i := 0; i < len(parts) && i < maxMerges; i++ {
		own, is := parts[i].(map[string]any)
		if !is {
			continue
		}
		// What is said nearer to the place wins.
		nearer := merged.own
		merged.own = maps.Clone(own)
		maps.Copy(merged.own, nearer)
		if reference, is := own["$ref"].(string); is {
			parts = append(parts, s.find(reference))
		}
		for _, key := range []string{"allOf", "anyOf", "oneOf"} {
			options, _ := own[key].([]any)
			parts = append(parts, options...)
		}
	}
	return merged
}

func (s shape) find(reference string) (part any) {
	part = s.root
	for _, step := range strings.Split(reference, "/")[1:] {
		members, _ := part.(map[string]any)
		part = members[step]
	}
	return part
}

func (s shape) properties() map[string]any {
	properties, _ := s.own["properties"].(map[string]any)
	return properties
}

func (s shape) member(key string) shape {
	part, named := s.properties()[key]
	if !named {
		return s.below(s.own["additionalProperties"])
	}
	member := s.below(part)
	required, _ := s.own["required"].([]any)
	member.required = slices.Contains(required, any(key))
	return member
}

// values are those that may be listed.
func (s shape) values() []any {
	if types, _ := s.own["type"].([]any); s.own["type"] == "boolean" || len(types) > 0 && types[0] == "boolean" {
		return []any{true, false}
	}
	values, _ := s.own["enum"].([]any)
	return values
}

func (s shape) help() string {
	var parts []string
	if description, is := s.own["description"].(string); is {
		parts = append(parts, description)
	}
	var terms []string
	if kind, is := s.own["type"].(string); is && s.ofTool {
		terms = append(terms, kind)
	}
	if s.required {
		terms = append(terms, "required")
	}
	if values, _ := s.own["enum"].([]any); values != nil {
		var names []string
		for _, value := range values {
			names = append(names, fmt.Sprint(value))
		}
		terms = append(terms, "one of "+strings.Join(names, ", "))
	}
	if terms != nil {
		parts = append(parts, "("+strings.Join(terms, "; ")+")")
	}
	return strings.Join(parts, " ")
}
