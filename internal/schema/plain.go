package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// maxInlined bounds the references that are written out, which can multiply.
const maxInlined = 200

func makePlain(root object) object {
	plainRoot(root)
	return (&inliner{root: root, budget: maxInlined}).plain(root, nil)
}

// inliner writes a schema in the Plain dialect.
type inliner struct {
	root   object
	budget int
}

// plain cuts a cycle short: inside holds the references that are being written out.
func (in *inliner) plain(schema any, inside []any) object {
	node, _ := schema.(object)
	node = maps.Clone(node)
	for len(node) > 0 && (node["$ref"] != nil || node["allOf"] != nil) {
		node, inside = in.flatten(node, inside)
	}
	out := object{}
	if types := slices.DeleteFunc(slices.Clone(list(node["type"])), func(t any) bool { return t == "null" }); len(types) > 0 {
		out["type"] = types[0]
	}
	if properties, ok := node["properties"].(object); ok {
		members := object{}
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			members[name] = in.plain(properties[name], inside)
		}
		out["type"], out["properties"] = "object", members
		if required := slices.DeleteFunc(slices.Clone(list(node["required"])), func(name any) bool { return members[fmt.Sprint(name)] == nil }); len(required) > 0 {
			out["required"] = required
		}
	}
	if out["type"] == "array" {
		out["items"] = in.plain(node["items"], inside)
	}
	in.addBranches(out, slices.Concat(list(node["anyOf"]), list(node["oneOf"])), inside)
	addConstraints(out, node)
	return out
}

// flatten merges into node what it refers to, and the parts of its allOf.
func (in *inliner) flatten(node object, inside []any) (object, []any) {
	parts := slices.Clone(list(node["allOf"]))
	if ref := node["$ref"]; ref != nil {
		target := Resolve(in.root, ref)
		if in.budget--; in.budget < 0 || slices.Contains(inside, ref) {
			target = object{"type": target["type"]}
		}
		parts, inside = append(parts, target), append(slices.Clip(inside), ref)
	}
	delete(node, "$ref")
	delete(node, "allOf")
	var further []any
	for _, part := range parts {
		part, _ := part.(object)
		mergeProperties(node, part, true)
		further = append(further, list(part["allOf"])...)
		for keyword, value := range part {
			if keyword == "$ref" && node["$ref"] != nil {
				further = append(further, object{keyword: value})
			} else if node[keyword] == nil && keyword != "allOf" {
				node[keyword] = value
			}
		}
	}
	if len(further) > 0 {
		node["allOf"] = further
	}
	return node, inside
}

func (in *inliner) addBranches(out object, branches, inside []any) {
	if out["type"] != nil {
		return
	}
	var typed []any
	for _, branch := range branches {
		if plain := in.plain(branch, inside); plain["type"] != nil || plain["anyOf"] != nil {
			typed = append(typed, plain)
		}
	}
	if len(typed) == 1 {
		maps.Copy(out, typed[0].(object))
	} else if len(typed) > 1 {
		out["anyOf"] = typed
	}
}

// addConstraints keeps a choice of strings, and tells the rest in words.
func addConstraints(out, node object) {
	told := []string{
		"format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "default",
	}
	choices := slices.Concat(list(node["enum"]), list(node["const"]))
	if len(choices) > 0 && !slices.ContainsFunc(choices, func(c any) bool { _, isText := c.(string); return !isText }) {
		out["type"], out["enum"] = "string", choices
	} else {
		told = append(told, "enum", "const")
	}
	var words []string
	if description, ok := node["description"].(string); ok {
		words = append(words, description)
	}
	for _, keyword := range told {
		if value := node[keyword]; value != nil {
			words = append(words, fmt.Sprintf("(%s: %s)", keyword, jsonx.Must(value)))
		}
	}
	if len(words) > 0 {
		out["description"] = strings.Join(words, " ")
	}
}
