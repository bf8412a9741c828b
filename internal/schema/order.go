package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// plainKeywords are all that the Plain dialect has.
var plainKeywords = []string{"type", "anyOf", "items", "enum", "description", "properties", "required"}

// inUsualOrder writes a schema of the Plain dialect.
func inUsualOrder(node object) json.RawMessage {
	written := maps.Clone(node)
	if items := asObject(node["items"]); items != nil {
		written["items"] = inUsualOrder(items)
	}
	if branches := list(node["anyOf"]); branches != nil {
		ordered := make([]json.RawMessage, len(branches))
		for i, branch := range branches {
			ordered[i] = inUsualOrder(asObject(branch))
		}
		written["anyOf"] = ordered
	}
	if properties := asObject(node["properties"]); properties != nil {
		ordered := object{}
		for name, property := range properties {
			ordered[name] = inUsualOrder(asObject(property))
		}
		written["properties"] = jsonx.InOrder(ordered, requiredFirst(node))
	}
	return jsonx.InOrder(written, slices.DeleteFunc(slices.Clone(plainKeywords), func(keyword string) bool { return node[keyword] == nil }))
}

// requiredFirst lists a node's properties. The list of required ones is all that is sure to have kept its author's order.
func requiredFirst(node object) (names []string) {
	rest := maps.Clone(asObject(node["properties"]))
	for _, required := range list(node["required"]) {
		if name := fmt.Sprint(required); rest[name] != nil {
			names = append(names, name)
			delete(rest, name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(rest))...)
}

type allRequired struct{}

// WithAllRequired shows each argument as required, so that a model has to say something of each. What is valid does not change.
func (s *Schema) WithAllRequired() *Schema {
	return s.shownAs(allRequired{}, func(node object) {
		if names := requiredFirst(node); names != nil {
			node["required"] = names
		}
	})
}
