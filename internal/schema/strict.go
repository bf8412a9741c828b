package schema

import (
	"maps"
	"slices"
)

var (
	strictKeywords = []string{
		"type", "description", "title", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf",
		"$ref", "$defs", "definitions", "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
		"multipleOf", "minItems", "maxItems",
	}
	annotations   = []string{"$schema", "$comment", "default", "examples", "deprecated"}
	strictFormats = []any{nil, "date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
)

// makeStrict closes every object and requires every property, with null for one
// that is left out. It reports whether the model can still say all that it could before.
func makeStrict(root object) (lossless bool) {
	lossless = root["type"] == "object" && root["anyOf"] == nil && root["$ref"] == nil
	walk(root, func(node object) {
		maps.DeleteFunc(node, func(keyword string, _ any) bool { return slices.Contains(annotations, keyword) })
		for keyword := range node {
			lossless = lossless && slices.Contains(strictKeywords, keyword)
		}
		_, hasItems := node["items"].(object)
		lossless = lossless && slices.Contains(strictFormats, node["format"]) && hasItems == hasType(node, "array") &&
			(node["type"] != nil || node["anyOf"] != nil || node["$ref"] != nil && len(node) == 1)
		if hasType(node, "object") {
			lossless = closeObject(root, node) && lossless
		}
	})
	return lossless
}

func closeObject(root, node object) (lossless bool) {
	properties, declared := node["properties"].(object)
	if more := node["additionalProperties"]; more != false && (more != nil || !declared) {
		return false // its keys are the model's to choose
	}
	required := []any{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, isSchema := properties[name].(object)
		optional := !slices.Contains(list(node["required"]), any(name))
		// Where null is a value of its own, it cannot also mean "left out".
		if !isSchema || optional && takesNull(root, property, 0) {
			return false
		}
		if required = append(required, name); optional {
			properties[name] = object{"anyOf": []any{property, object{"type": "null"}}}
		}
	}
	if !declared {
		node["properties"] = object{}
	}
	node["required"], node["additionalProperties"] = required, false
	return true
}

func takesNull(root, node object, depth int) bool {
	const maxReferences = 8
	if ref := node["$ref"]; ref != nil {
		return depth > maxReferences || takesNull(root, Resolve(root, ref), depth+1)
	}
	return hasType(node, "null") || slices.ContainsFunc(list(node["anyOf"]), func(branch any) bool {
		schema, _ := branch.(object)
		return takesNull(root, schema, depth+1)
	})
}
