package toolsearch

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"callyard.dev/callyard/internal/text"
)

// The parts of a definition, which weigh differently.
const (
	inName = iota
	inDescription
	inParameters
	parts
)

// maxPartBytes keeps one huge schema from taking most of the time and the memory.
const maxPartBytes = 8 << 10

// document is a tool as a search sees it.
type document struct {
	name  string
	terms [parts][]string
	// summary is what is embedded.
	summary string
	vector  atomic.Pointer[[]float32]
}

// newDocument reads the JSON of a tool or a playbook. It compiles no schema, which for thousands would take seconds.
func newDocument(name string, source json.RawMessage) *document {
	var stored struct {
		Description       string
		Parameters, Input any
	}
	_ = json.Unmarshal(source, &stored) // it was checked when it was stored
	var parameters strings.Builder
	describe(&parameters, stored.Parameters)
	describe(&parameters, stored.Input)
	texts := [parts]string{spaced(name), text.Head(stored.Description, maxPartBytes), text.Head(parameters.String(), maxPartBytes)}
	d := &document{name: name, summary: text.Head(texts[inName]+": "+texts[inDescription]+"\n"+texts[inParameters], maxSummaryBytes)}
	for part, said := range texts {
		d.terms[part] = terms(said)
	}
	return d
}

// describe writes the words in a schema that say what its arguments are.
func describe(to *strings.Builder, node any) {
	switch node := node.(type) {
	case string:
		to.WriteString(node + " ")
	case []any:
		for _, item := range node {
			describe(to, item)
		}
	case map[string]any:
		for _, keyword := range []string{"description", "enum", "items", "anyOf", "oneOf", "allOf"} {
			describe(to, node[keyword])
		}
		for _, keyword := range []string{"properties", "$defs"} {
			members, _ := node[keyword].(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				to.WriteString(spaced(name) + ": ")
				describe(to, members[name])
			}
		}
	}
}
