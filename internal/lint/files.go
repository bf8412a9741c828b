package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/schema"
)

// file has what the rules need of the orchestrator's file and of a worker's. Their own programs check the rest.
type file struct {
	Models map[string]any
	Agents map[string]struct {
		Tools  []string
		Pinned []string `json:"pinned_tools"`
	}
	Policies    []struct{ Tools []string }
	Playbooks   []struct{ Name string }
	Triggers    map[string]any
	Connections map[string]struct{ Tools []string }
	// Steps are those of a playbook that has a file to itself.
	Steps []any

	Tools        []json.RawMessage
	OpenAPI, MCP []json.RawMessage
}

// Read gathers the definitions in orchestrators' files, workers' files and
// arrays of tools. It starts and fetches nothing, and needs no variable to be set.
func Read(names ...string) (Catalog, error) {
	c := Catalog{connections: map[string][]string{}}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		if err := c.read(name); err != nil {
			return Catalog{}, err
		}
	}
	c.Partial = c.Partial || len(c.Tools) == 0
	return c, nil
}

func (c *Catalog) read(name string) error {
	var content json.RawMessage
	source, err := configfile.Inspect(name, &content)
	if err != nil {
		return err
	}
	place := func(path ...any) Place { return Place{name, source.Line(path)} }
	var f file
	var toolsAt configfile.Path
	if json.Unmarshal(content, &f.Tools) != nil {
		toolsAt, err = configfile.Path{"tools"}, json.Unmarshal(content, &f)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if f.Models == nil && f.Agents == nil && f.Policies == nil && f.Playbooks == nil && f.Triggers == nil && f.Connections == nil &&
		f.Steps == nil && f.Tools == nil && f.OpenAPI == nil && f.MCP == nil {
		return fmt.Errorf("%s is not an orchestrator's file, a worker's file or an array of tools", name)
	}
	for i, entry := range f.Tools {
		if err := c.addTools(entry, place(toolsAt.To(i)...)); err != nil {
			source.Faultf(toolsAt.To(i), "%v", err)
		}
		warnAsAWorker(source, toolsAt.To(i), entry)
	}
	for _, agent := range slices.Sorted(maps.Keys(f.Agents)) {
		c.Agents = append(c.Agents, Agent{Name: agent, Tools: f.Agents[agent].Tools, Pinned: f.Agents[agent].Pinned, Place: place("agents", agent, "tools")})
	}
	for name, connection := range f.Connections {
		c.connections[name] = connection.Tools
	}
	own := references.From(content)
	c.definitions = append(c.definitions, definitions{own, place})
	for _, playbook := range own.Playbooks {
		c.playbooks = append(c.playbooks, playbook.Name)
	}
	c.inFiles = append(c.inFiles, f.checkFailureCodes(place)...)
	for _, warning := range source.Warnings() {
		c.Warnings = append(c.Warnings, Finding{Rule: "file_warning", Problem: warning})
	}
	c.Partial = c.Partial || len(f.OpenAPI)+len(f.MCP) > 0
	return source.Err()
}

func (c *Catalog) addTools(entry json.RawMessage, place Place) error {
	tools, err := schema.Unwrap(entry)
	if err != nil {
		return err
	}
	// A description beside a pasted definition replaces its own.
	var beside struct {
		Description string
		Connection  string
		Sensitive   []string
		Effect      contracts.Effect
	}
	if err := json.Unmarshal(entry, &beside); err != nil {
		return err
	}
	for _, tool := range tools {
		tool.Description = cmp.Or(beside.Description, tool.Description)
		tool.Sensitive, tool.Effect = beside.Sensitive, cmp.Or(beside.Effect, tool.Effect)
		tool.Connection = beside.Connection
		c.Tools = append(c.Tools, Tool{tool, place})
	}
	return nil
}
