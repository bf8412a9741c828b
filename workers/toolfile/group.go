package toolfile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
)

// group holds the keys of every entry that gives many tools.
type group struct {
	Prefix  string   `json:"prefix"`
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`
	settings
}

// override is what an entry says about the tools that match a pattern.
type override struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	settings
}

// check finds at start what would otherwise have every tool skipped.
func (g group) check(source *configfile.File, at configfile.Path, codes codeKind) {
	override{settings: g.settings}.check(source, at, codes)
}

func (o override) check(source *configfile.File, at configfile.Path, codes codeKind) {
	codes.check(source, at, o.settings)
	if _, err := schema.NewTool(o.over(contracts.Tool{Name: "any"})); err != nil {
		source.Faultf(at, "%v", err)
	}
}

func (o override) over(tool contracts.Tool) contracts.Tool {
	tool.Name, tool.Description = cmp.Or(o.Name, tool.Name), cmp.Or(o.Description, tool.Description)
	return o.settings.over(tool)
}

// applicable returns the overrides that match, from the general to the particular: globs by their length, and then exact names.
func applicable[T any](overrides map[string]T, matches func(pattern string) bool) (ordered []T) {
	exactness := func(pattern string) int {
		if strings.ContainsAny(pattern, "*?[") {
			return len(pattern)
		}
		return math.MaxInt
	}
	for _, pattern := range slices.SortedFunc(maps.Keys(overrides), func(a, b string) int {
		return cmp.Or(cmp.Compare(exactness(a), exactness(b)), cmp.Compare(a, b))
	}) {
		if matches(pattern) {
			ordered = append(ordered, overrides[pattern])
		}
	}
	return ordered
}
