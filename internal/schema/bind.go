package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"callyard.dev/callyard/internal/jsonx"
)

// Declares reports whether the schema names an argument.
func (s *Schema) Declares(name string) bool {
	return slices.ContainsFunc(withBranches([]*jsonschema.Schema{s.root}), func(branch *jsonschema.Schema) bool {
		return branch.Properties[name] != nil || slices.Contains(branch.Required, name)
	})
}

// Refuses reports whether an argument of that name can never pass.
func (s *Schema) Refuses(name string) bool {
	return s.root.AdditionalProperties == false && len(s.root.PatternProperties) == 0 && !s.Declares(name)
}

// Without returns the schema to show to someone who must not know of some arguments. It is not for validation.
func (s *Schema) Without(names []string) *Schema {
	if !slices.ContainsFunc(names, s.Declares) {
		return s
	}
	key := strings.Join(names, "\x00")
	if known, ok := s.derived.Load(key); ok {
		return known.(*Schema)
	}
	var root object
	_ = jsonx.Unmarshal(s.In(Full), &root) // which has gathered the branches' properties
	for _, name := range names {
		delete(root["properties"].(object), name)
	}
	required := slices.DeleteFunc(list(root["required"]), func(name any) bool { return slices.Contains(names, fmt.Sprint(name)) })
	if root["required"] = required; len(required) == 0 {
		delete(root, "required")
	}
	shown := &Schema{root: s.root, source: jsonx.Must(root)}
	s.derived.Store(key, shown)
	return shown
}

// Override returns the arguments with the given ones in place of any that are named alike. A nil value only removes.
func Override(arguments []byte, given map[string]json.RawMessage) ([]byte, error) {
	if len(given) == 0 {
		return arguments, nil
	}
	parsed, err := parseArguments(arguments)
	if err != nil {
		return nil, err
	}
	members := parsed.(object)
	for name := range given {
		maps.DeleteFunc(members, func(key string, _ any) bool { return strings.EqualFold(key, name) })
	}
	for name, value := range given {
		if value != nil {
			members[name] = value
		}
	}
	return jsonx.Marshal(members)
}
