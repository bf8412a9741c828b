package schema

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
)

// Placeholder stands for an argument in a tool's summary.
var Placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// NamesFactOrTotal reports whether what stands in a placeholder is for policy to fill in, and so cannot be held against a tool.
func NamesFactOrTotal(written string) bool {
	return strings.HasPrefix(written, "facts.") || strings.HasPrefix(written, "totals.")
}

// SummaryMistake is [Tool.SummaryMistake] for a tool's own summary.
func SummaryMistake(definition contracts.Tool) string {
	if !Placeholder.MatchString(definition.Summary) {
		return ""
	}
	tool, err := NewTool(definition)
	if err != nil {
		return "" // which is reported by itself
	}
	return tool.SummaryMistake(definition.Summary)
}

// SummaryMistake says how to mend the first placeholder that an approver would not see filled in. It is "" if there is none.
func (t Tool) SummaryMistake(summary string) string {
	names, listed := t.Schema.names()
	for _, at := range Placeholder.FindAllStringIndex(summary, maxFaultsShown) {
		written := summary[at[0]+1 : at[1]-1]
		doubled := strings.HasSuffix(summary[:at[0]], "{") && strings.HasPrefix(summary[at[1]:], "}")
		bare := strings.TrimSpace(written)
		bare = bare[strings.LastIndex(bare, ".")+1:]
		advice := fmt.Sprintf("its arguments are %q", names[:min(len(names), maxFaultsShown)])
		if len(names) == 0 {
			advice = "remove it, or declare it in the parameters"
		} else if similar := text.Closest(bare, names); similar != "" {
			advice = "write {" + similar + "}"
		}
		switch parent, _, isPath := strings.Cut(written, "."); {
		case doubled:
			return fmt.Sprintf("a placeholder has one pair of braces, and {{%s}} has two; %s", written, advice)
		case t.Schema.Declares(written) || !listed && written == bare || NamesFactOrTotal(written):
		case isPath && t.Schema.Declares(parent):
			return fmt.Sprintf(`{%s} would show as "(none)", since a placeholder names a whole argument; write {%s}`, written, parent)
		default:
			return fmt.Sprintf(`{%s} would show as "(none)", since %s has no such argument; %s`, written, t.Name, advice)
		}
	}
	return ""
}

// names returns those of the arguments. They are not listed by a schema that takes any.
func (s *Schema) names() (names []string, listed bool) {
	for _, branch := range withBranches([]*jsonschema.Schema{s.root}) {
		names, listed = slices.AppendSeq(names, maps.Keys(branch.Properties)), listed || branch.Properties != nil
	}
	open := len(s.root.PatternProperties) > 0 || s.root.AdditionalProperties != nil && s.root.AdditionalProperties != false
	slices.Sort(names)
	return slices.Compact(names), listed && !open
}
