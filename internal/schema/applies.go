package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// These functions say which schemas the validator may go on to from one that it is at.

// branchesOf returns the schemas that describe the same value.
func branchesOf(s *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat(s.AllOf, s.AnyOf, s.OneOf, present(s.Ref, s.RecursiveRef, s.DynamicRef, s.Then, s.Else))
}

// inPlace adds to those the schemas that only test the value, or depend on one of its members.
func inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	schemas := append(branchesOf(s), present(s.If, s.Not)...)
	for _, dependent := range s.DependentSchemas {
		schemas = append(schemas, dependent)
	}
	for _, dependency := range s.Dependencies {
		schemas = append(schemas, present(dependency)...)
	}
	return schemas
}

func forMember(s *jsonschema.Schema, key string) []*jsonschema.Schema {
	schemas := append(present(s.Properties[key]), asideOf(s).forMember(key)...)
	for pattern, member := range s.PatternProperties {
		if pattern.MatchString(key) {
			schemas = append(schemas, member)
		}
	}
	if len(schemas) == 0 {
		return present(s.AdditionalProperties, s.UnevaluatedProperties)
	}
	return schemas
}

func forItem(s *jsonschema.Schema, index int) []*jsonschema.Schema {
	if index < len(s.PrefixItems) {
		return present(s.PrefixItems[index], s.Contains)
	}
	every, _ := s.Items.(*jsonschema.Schema)
	return present(every, s.Items2020, s.Contains, s.UnevaluatedItems)
}

// present keeps those of the keywords' values that are schemas.
func present(values ...any) (schemas []*jsonschema.Schema) {
	for _, value := range values {
		if s, _ := value.(*jsonschema.Schema); s != nil {
			schemas = append(schemas, s)
		}
	}
	return schemas
}

// withBranches returns every schema that may apply at the same place as the given ones.
func withBranches(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	return reachable(schemas, branchesOf)
}

func reachable(from []*jsonschema.Schema, next func(*jsonschema.Schema) []*jsonschema.Schema) (all []*jsonschema.Schema) {
	pending, seen := slices.Clone(from), map[*jsonschema.Schema]bool{nil: true}
	for i := 0; i < len(pending); i++ {
		if s := pending[i]; !seen[s] {
			seen[s] = true
			all, pending = append(all, s), append(pending, next(s)...)
		}
	}
	return all
}

func allows(schemas []*jsonschema.Schema, jsonType string) bool {
	return slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return slices.Contains(s.Types, jsonType) })
}
