package schema

import (
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// ecmaKeyword holds a pattern that Go's regexp cannot take, such as one with a look-ahead.
const ecmaKeyword = "callyard:pattern"

// matchTimeout bounds a backtracking match. A value that takes longer is refused.
const matchTimeout = 250 * time.Millisecond

func setPatternAside(node object) {
	if pattern, ok := node["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil {
			node[ecmaKeyword] = pattern
			delete(node, "pattern")
		}
	}
}

// ecmaPattern is the validator's extension for ecmaKeyword.
type ecmaPattern struct{ *regexp2.Regexp }

func (ecmaPattern) Compile(_ jsonschema.CompilerContext, node map[string]any) (jsonschema.ExtSchema, error) {
	pattern, ok := node[ecmaKeyword].(string)
	if !ok {
		return nil, nil
	}
	compiled, err := regexp2.Compile(pattern, regexp2.RE2)
	if err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	compiled.MatchTimeout = matchTimeout
	return ecmaPattern{compiled}, nil
}

func (p ecmaPattern) Validate(ctx jsonschema.ValidationContext, value any) error {
	text, ok := value.(string)
	if !ok {
		return nil
	}
	matched, err := p.MatchString(text)
	if err != nil {
		panic("a value took too long to match the pattern " + p.String()) // which ends the whole check, however many values follow
	}
	if !matched {
		return ctx.Error("pattern", "does not match pattern '%s'", p.String())
	}
	return nil
}
