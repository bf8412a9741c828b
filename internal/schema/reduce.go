package schema

import (
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// Dialect is the part of JSON Schema that a provider takes. One schema that it
// cannot take fails the whole request, so it is sent a reduced one, while the full one validates.
type Dialect int

const (
	// Full is any schema whose root is a plain object and whose arrays have items.
	Full Dialect = iota
	// Plain has no references and only the commonest keywords. Other constraints move into the descriptions.
	Plain
	// Strict is what OpenAI's strict mode takes. Not every schema has such a form.
	Strict
	// Closed is what Claude and Gemini can hold an answer to. Not every schema has such a form.
	Closed
	// Ordered is Plain in the order in which people write a schema. A local model reads it as text, and was trained on theirs.
	Ordered
)

// In returns the schema in a dialect, or nil if that is Strict or Closed and something would be lost.
func (s *Schema) In(dialect Dialect) json.RawMessage {
	if known, ok := s.derived.Load(dialect); ok {
		return known.(json.RawMessage)
	}
	var root object
	if jsonx.Unmarshal(s.source, &root) != nil {
		root = object{} // the schema "true"
	}
	var written json.RawMessage
	switch dialect {
	case Full:
		before := jsonx.Must(root)
		plainRoot(root)
		walk(root, giveItems)
		// An unchanged schema keeps the order of its properties.
		if written = jsonx.Must(root); string(written) == string(before) {
			written = s.source
		}
	case Plain:
		written = jsonx.Must(makePlain(root))
	case Ordered:
		written = inUsualOrder(makePlain(root))
	case Strict:
		if makeStrict(root) {
			written = jsonx.Must(root)
		}
	case Closed:
		if makeClosed(root) {
			written = jsonx.Must(root)
		}
	}
	s.derived.Store(dialect, written)
	return written
}

// shownAs returns the schema with a change made to each of its nodes, and keeps it under the key.
func (s *Schema) shownAs(key any, change func(node object)) *Schema {
	if known, ok := s.derived.Load(key); ok {
		return known.(*Schema)
	}
	var root any
	_ = jsonx.Unmarshal(s.source, &root) // it has been compiled
	before, shown := jsonx.Must(root), s
	walk(root, change)
	// An unchanged schema keeps the order of its properties.
	if after := jsonx.Must(root); string(after) != string(before) {
		shown = &Schema{root: s.root, source: after}
	}
	s.derived.Store(key, shown)
	return shown
}

func giveItems(node object) {
	if hasType(node, "array") && node["items"] == nil {
		node["items"] = object{}
	}
}

// plainRoot gathers the properties of the root's branches, since providers take no branches there.
func plainRoot(root object) {
	mergeBranches(root, root, root, true, 0)
	for _, keyword := range []string{"$schema", "$id", "$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "enum", "const"} {
		delete(root, keyword)
	}
	root["type"] = "object"
	if root["properties"] == nil {
		root["properties"] = object{}
	}
}

// mergeBranches adds to into the properties of from's branches, and their required ones where they always apply.
func mergeBranches(root, into, from object, always bool, depth int) {
	const maxBranching = 6
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		for _, entry := range list(from[keyword]) {
			branch, _ := entry.(object)
			if keyword == "$ref" {
				branch = Resolve(root, entry)
			}
			if branch == nil || depth > maxBranching {
				continue
			}
			applies := always && (keyword == "$ref" || keyword == "allOf")
			mergeProperties(into, branch, applies)
			mergeBranches(root, into, branch, applies, depth+1)
		}
	}
}

func mergeProperties(into, from object, withRequired bool) {
	if added, ok := from["properties"].(object); ok {
		merged := maps.Clone(added)
		own, _ := into["properties"].(object)
		for name, property := range own {
			if other := merged[name]; other != nil && !withRequired && string(jsonx.Must(other)) != string(jsonx.Must(property)) {
				property = object{"anyOf": []any{property, other}}
			}
			merged[name] = property
		}
		into["properties"] = merged
	}
	for _, name := range list(from["required"]) {
		if withRequired && !slices.Contains(list(into["required"]), name) {
			into["required"] = append(slices.Clone(list(into["required"])), name)
		}
	}
}
