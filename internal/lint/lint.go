// Package lint finds what makes models choose tools badly, and safeguards that do not hold. docs/lint.md lists its rules.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// Catalog is the definitions that are checked together.
type Catalog struct {
	Tools  []Tool
	Agents []Agent
	// Partial says that there are tools besides these, so that any pattern may have a match.
	Partial bool
	// Warnings are findings that were made already, by a server or in reading a file.
	Warnings []Finding

	playbooks   []string
	definitions []definitions
	// connections has the patterns of the tools that each one serves. Only files show them.
	connections map[string][]string
	// inFiles are the findings about keys that only a file has.
	inFiles []Finding
}

// Place is where a definition is written. One from a server has none.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Tool is a definition and its place.
type Tool struct {
	contracts.Tool
	Place
}

// Agent is an agent's name and its patterns.
type Agent struct {
	Name  string
	Tools []string
	Place
	// Pinned are those that an agent with find_tools is offered at first.
	Pinned []string
	// Description is only known of a server's agent.
	Description string
}

// Finding is one fault, and how to mend it.
type Finding struct {
	Rule string `json:"rule"`
	Place
	Tool      string `json:"tool,omitempty"`
	Parameter string `json:"parameter,omitempty"`
	Agent     string `json:"agent,omitempty"`
	Problem   string `json:"problem"`
	Mend      string `json:"mend"`
}

// Check returns the findings, by file and line. An agent may have maxTools tools.
func (c Catalog) Check(maxTools int) []Finding {
	findings := append([]Finding{}, c.Warnings...)
	for _, tool := range c.Tools {
		findings = append(findings, tool.check()...)
		findings = append(findings, c.checkConnection(tool)...)
	}
	findings = append(findings, c.inFiles...)
	findings = append(findings, c.checkLikeness()...)
	findings = append(findings, c.checkCounts(maxTools)...)
	findings = append(findings, c.checkReferences()...)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return findings
}

func (t Tool) check() []Finding {
	findings := t.checkDescription()
	if t.MayAccept && t.Callback == nil {
		findings = append(findings, t.finding("accepted_without_callback", "Give it a callback, so that the call waits for its real outcome.",
			"may answer 202, which counts as a success although the work is not done"))
	}
	// The normal form spares the rules the differences between drafts and providers.
	checked, err := schema.NewTool(t.Tool)
	var root object
	if err != nil {
		return append(findings, t.finding("invalid_tool", "Correct the definition: no worker can register it as it is.", "is not valid: %v", err))
	} else if jsonx.Unmarshal(checked.Parameters, &root) != nil {
		return findings // the schema true has no parameters
	}
	return slices.Concat(findings, t.checkParameters(root), t.checkSensitive(checked.Schema))
}

func (t Tool) finding(rule, mend, format string, args ...any) Finding {
	return Finding{Rule: rule, Place: t.Place, Tool: t.Name, Mend: mend, Problem: fmt.Sprintf("tool %q ", t.Name) + fmt.Sprintf(format, args...)}
}
