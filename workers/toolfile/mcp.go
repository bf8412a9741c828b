package toolfile

import (
	"log/slog"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/mcptool"
)

// mcpServer names tools as the server does, without the prefix.
type mcpServer struct {
	mcptool.Config
	Prefix    string              `json:"prefix"`
	Include   []string            `json:"include"`
	Exclude   []string            `json:"exclude"`
	Overrides map[string]settings `json:"overrides"`
	settings
}

func mcpSources(servers []mcpServer, source *configfile.File, dir string) (sources []engine.Source) {
	for i, server := range servers {
		at := configfile.Path{"mcp", i}
		server.check(source, at)
		config, err := server.Resolve(dir)
		if err != nil {
			source.Faultf(at, "%v", err)
		}
		sources = append(sources, config.Source(server.adapt))
	}
	return sources
}

// check finds at start what would otherwise have every tool skipped.
func (m mcpServer) check(source *configfile.File, at configfile.Path) {
	if !contracts.ValidToolName(m.Prefix + "x") {
		source.Faultf(at.To("prefix"), "a tool's name cannot start with %q", m.Prefix)
	}
	if m.Description != "" {
		source.Faultf(at.To("description"), "belongs to one tool; put it under overrides")
	}
	for _, pattern := range m.patterns() {
		if !glob.Valid(pattern) {
			source.Faultf(at, "%q is not a well-formed glob", pattern)
		}
	}
	try := func(s settings, at configfile.Path) {
		if _, err := schema.NewTool(s.over(contracts.Tool{Name: "any"})); err != nil {
			source.Faultf(at, "%v", err)
		}
	}
	try(m.settings, at)
	for _, pattern := range slices.Sorted(maps.Keys(m.Overrides)) {
		try(m.Overrides[pattern], at.To("overrides", pattern))
	}
}

func (m mcpServer) patterns() []string {
	return slices.Concat(m.Include, m.Exclude, slices.Sorted(maps.Keys(m.Overrides)))
}

func (m mcpServer) adapt(offered []contracts.Tool) map[string]contracts.Tool {
	for _, pattern := range m.patterns() {
		if !slices.ContainsFunc(offered, func(tool contracts.Tool) bool { return glob.Match(pattern, tool.Name) }) {
			slog.Warn("a pattern matches none of an MCP server's tools; write it without the prefix", "server", m.String(), "pattern", pattern)
		}
	}
	chosen := map[string]contracts.Tool{}
	for _, tool := range offered {
		name := tool.Name
		matches := func(pattern string) bool { return glob.Match(pattern, name) }
		if m.Include != nil && !slices.ContainsFunc(m.Include, matches) || slices.ContainsFunc(m.Exclude, matches) {
			continue
		}
		tool = m.over(tool)
		for _, pattern := range slices.Sorted(maps.Keys(m.Overrides)) {
			if matches(pattern) {
				tool = m.Overrides[pattern].over(tool)
			}
		}
		tool = m.Overrides[name].over(tool) // a name counts for more than a glob
		tool.Name = m.Prefix + name
		chosen[name] = tool
	}
	return chosen
}
