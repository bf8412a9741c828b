package expr

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Template is JSON whose strings may hold {{ expressions }}. A string that is
// one expression becomes its value, of any type. What an expression gives is never read as a template again.
type Template struct {
	// Expressions are all that it holds.
	Expressions []*Expr
	tree        any
}

// parts is a string: its text, and the expressions in between.
type parts []any

// Template compiles the expressions in a value.
func (s Scope) Template(source json.RawMessage) (t Template, err error) {
	if err = jsonx.Unmarshal(source, &t.tree); err == nil {
		t.tree, err = mapLeaves(t.tree, func(text string) (any, error) { return s.split(text, &t) })
	}
	return t, err
}

func (s Scope) split(text string, t *Template) (split parts, err error) {
	for {
		before, rest, found := strings.Cut(text, "{{")
		if before != "" {
			split = append(split, before)
		}
		if !found {
			return split, nil
		}
		var e *Expr
		if e, text, err = s.upToBraces(rest); err != nil {
			return nil, err
		}
		split, t.Expressions = append(split, e), append(t.Expressions, e)
	}
}

// upToBraces compiles the shortest expression that }} follows, since one may hold those itself.
func (s Scope) upToBraces(text string) (e *Expr, rest string, err error) {
	const maxTries = 16
	for end, tries := 0, 0; end < len(text) && tries < maxTries; end++ {
		if !strings.HasPrefix(text[end:], "}}") {
			continue
		}
		e, failed := s.Compile(strings.TrimSpace(text[:end]))
		if failed == nil {
			return e, text[end+len("}}"):], nil
		}
		err, tries = cmp.Or(err, failed), tries+1
	}
	return nil, "", cmp.Or(err, errors.New("{{ has no }}"))
}

// mapLeaves copies a tree, with its leaves of one type replaced.
func mapLeaves[Leaf any](tree any, replace func(Leaf) (any, error)) (_ any, err error) {
	switch node := tree.(type) {
	case map[string]any:
		members := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if members[key], err = mapLeaves(node[key], replace); err != nil {
				return nil, err
			}
		}
		return members, nil
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			if items[i], err = mapLeaves(item, replace); err != nil {
				return nil, err
			}
		}
		return items, nil
	case Leaf:
		return replace(node)
	}
	return tree, nil
}

// Fill evaluates the template.
func (t Template) Fill(variables Variables) (json.RawMessage, error) {
	filled, err := mapLeaves(t.tree, func(p parts) (any, error) {
		var text strings.Builder
		for _, part := range p {
			if e, ok := part.(*Expr); ok {
				value, err := e.Value(variables)
				if err != nil || len(p) == 1 {
					return value, err
				}
				part = api.Text(value)
			}
			text.WriteString(part.(string))
		}
		return text.String(), nil
	})
	if err != nil {
		return nil, err
	}
	return jsonx.Marshal(filled)
}
