package references

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/toolnames"
)

// UnknownCall is the rule for a step or a policy that names a tool which does not exist.
const UnknownCall = "unknown_call"

// Playbook is what a playbook names, and the input that others name.
type Playbook struct {
	// At is its place in its file.
	At    configfile.Path `json:"-"`
	Name  string
	Input json.RawMessage
	Steps []struct {
		Invocation
		Undo  Invocation
		Model struct{ Tools []string }
	}
}

// Invocation is the call of a step, or its undoing.
type Invocation struct {
	Call     string
	Editable []string
}

// Playbook returns the one of that name, or nil.
func (d Definitions) Playbook(name string) *Playbook {
	if at := slices.IndexFunc(d.Playbooks, func(p Playbook) bool { return p.Name == name }); at >= 0 {
		return &d.Playbooks[at]
	}
	return nil
}

func (p Playbook) input() func() *schema.Schema {
	return SchemaOf(contracts.Tool{Name: p.Name, Parameters: p.Input})
}

// SchemaOf makes an entry of [Known.Tools].
func SchemaOf(definition contracts.Tool) func() *schema.Schema {
	return sync.OnceValue(func() *schema.Schema {
		compiled, _ := schema.NewTool(definition)
		return compiled.Schema
	})
}

// tools returns the names and globs of all that the steps call.
func (p Playbook) tools() (patterns []string) {
	for _, step := range p.Steps {
		patterns = append(append(patterns, step.Call, step.Undo.Call), step.Model.Tools...)
	}
	return slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == "" })
}

func (c *checker) playbook(p Playbook) {
	owner := fmt.Sprintf("playbook %q", p.Name)
	for i, step := range p.Steps {
		at := p.At.To("steps", i)
		c.invocation(at, owner, step.Invocation)
		c.invocation(at.To("undo"), owner, step.Undo)
		for j, pattern := range step.Model.Tools {
			if pattern != toolnames.FindTools {
				c.called(at.To("model", "tools", j), owner, pattern)
			}
		}
	}
}

func (c *checker) invocation(at configfile.Path, owner string, invocation Invocation) {
	c.called(at.To("call"), owner, invocation.Call)
	if invocation.Editable != nil {
		c.editable(at, owner, invocation.Editable, c.selectTools([]string{invocation.Call}))
	}
}

func (c *checker) called(at configfile.Path, owner, pattern string) {
	m := Mismatch{Rule: UnknownCall, At: at}
	if isGlob(pattern) {
		m.Rule = UnmatchedPattern
	}
	if pattern != "" && !isBuiltIn(pattern) {
		c.toolName(m, owner+" calls", pattern, toolnames.ForAgents)
	}
}
