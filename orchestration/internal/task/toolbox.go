package task

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/model"
)

// toolbox is the tools that a caller may use, by the names under which it knows them.
type toolbox map[string]tool

// forModel gives each tool a name that providers take. One that has such a name keeps it.
func forModel(tools []tool) toolbox {
	alike := map[string]int{}
	for _, t := range tools {
		alike[model.LegalName(t.Name)]++
	}
	box := toolbox{}
	for _, t := range tools {
		alias := model.LegalName(t.Name)
		if alias != t.Name && alike[alias] > 1 {
			digest := sha256.Sum256([]byte(t.Name))
			alias = fmt.Sprintf("%s_%x", text.Head(alias, 54), digest[:4])
		}
		box[alias] = t
	}
	return box
}

func (t toolbox) names() []string { return slices.Sorted(maps.Keys(t)) }

// alias returns the caller's name for a tool. A name that is no tool's own stays as it is.
func (t toolbox) alias(name string) string {
	for alias, tool := range t {
		if tool.Name == name {
			return alias
		}
	}
	return name
}
