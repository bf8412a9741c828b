package openapi

import (
	"reflect"
	"slices"
)

const maxBranches = 64

// These tie an object's properties together or allow others, so that it cannot be taken apart.
var binding = []string{
	"anyOf", "oneOf", "not", "if", "enum", "const", "patternProperties", "propertyNames",
	"minProperties", "maxProperties", "dependentRequired", "dependentSchemas", "dependencies",
}

// conjuncts returns a schema and all that it includes by $ref and allOf. It reports false if one is missing.
func (d *document) conjuncts(schema any) (all []object, complete bool) {
	for pending := []any{schema}; len(pending) > 0; pending = pending[1:] {
		node := members(pending[0])
		if len(all) == maxBranches {
			return all, false
		}
		if ref, isRef := node["$ref"].(string); isRef {
			target, err := d.lookup(ref)
			if err != nil {
				return all, false
			}
			pending = append(pending, target)
		}
		all, pending = append(all, node), append(pending, items(node["allOf"])...)
	}
	return all, true
}

// fields takes an object's schema apart into the properties that a request may have, if that loses nothing.
func (d *document) fields(schema any) (fields map[string]argument, flat bool) {
	all, flat := d.conjuncts(schema)
	fields = map[string]argument{}
	var required []any
	for _, node := range all {
		more, kind := node["additionalProperties"], node["type"]
		flat = flat && (more == nil || more == false) && (kind == nil || kind == "object" || slices.Contains(items(kind), "object")) &&
			!slices.ContainsFunc(binding, func(keyword string) bool { return node[keyword] != nil })
		required = append(required, items(node["required"])...)
		for name, property := range members(node["properties"]) {
			if earlier, ok := fields[name]; ok && !reflect.DeepEqual(earlier.schema, property) {
				property = object{"allOf": []any{earlier.schema, property}}
			}
			fields[name] = argument{schema: property}
		}
	}
	flat = flat && len(fields) > 0
	for _, name := range required {
		field, declared := fields[text(name)]
		field.required, flat = true, flat && declared
		fields[text(name)] = field
	}
	for name, field := range fields {
		if d.isReadOnly(field.schema) {
			delete(fields, name)
		}
	}
	return fields, flat
}

func (d *document) isReadOnly(schema any) bool {
	all, _ := d.conjuncts(schema)
	return slices.ContainsFunc(all, func(node object) bool { return isTrue(node["readOnly"]) })
}

// readOnly returns the names of an object's properties that only responses have.
func (d *document) readOnly(schema object) (names []string) {
	all, _ := d.conjuncts(schema)
	for _, node := range all {
		for name, property := range members(node["properties"]) {
			if d.isReadOnly(property) {
				names = append(names, name)
			}
		}
	}
	return names
}
