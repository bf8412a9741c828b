package toolfile

import (
	"log/slog"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/failurecodes"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/mcptool"
)

// mcpServer names tools as the server does, without the prefix.
type mcpServer struct {
	mcptool.Config
	group
	Overrides map[string]override `json:"overrides"`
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

func (m mcpServer) check(source *configfile.File, at configfile.Path) {
	m.group.check(source, at, mcpErrors)
	m.checkSettings(source, at, m.settings)
	if !contracts.ValidToolName(m.Prefix + "x") {
		source.Faultf(at.To("prefix"), "a tool's name cannot start with %q", m.Prefix)
	}
	for _, pattern := range m.patterns() {
		if !glob.Valid(pattern) {
			source.Faultf(at, "%q is not a well-formed glob", pattern)
		}
	}
	overrides := map[string]failurecodes.Stated{}
	for _, pattern := range slices.Sorted(maps.Keys(m.Overrides)) {
		m.Overrides[pattern].check(source, at.To("overrides", pattern), mcpErrors)
		m.checkSettings(source, at.To("overrides", pattern), m.Overrides[pattern].settings)
		overrides[pattern] = m.Overrides[pattern].stated()
	}
	if m.stated().Missing(overrides) {
		source.Warnf(at, "the server %s. %s", failurecodes.ServerProblem, failurecodes.ServerMend)
	}
}

// checkSettings refuses those that the server cannot honour.
func (m mcpServer) checkSettings(source *configfile.File, at configfile.Path, s settings) {
	if s.Callback != nil {
		source.Faultf(at.To("callback"), "is for HTTP tools and commands; an MCP server cannot say that it has only accepted a call")
	}
	if s.Connection != "" && m.Command != nil {
		source.Faultf(at.To("connection"), "needs a server with a url; one on stdio is a single process for all users, and takes no token with a call")
	}
}

func (m mcpServer) patterns() []string {
	return slices.Concat(m.Include, m.Exclude, slices.Sorted(maps.Keys(m.Overrides)))
}

func (m mcpServer) adapt(offered []contracts.Tool) map[string]mcptool.Tool {
	for _, pattern := range m.patterns() {
		if !slices.ContainsFunc(offered, func(tool contracts.Tool) bool { return glob.Match(pattern, tool.Name) }) {
			slog.Warn("a pattern matches none of an MCP server's tools; write it without the prefix", "server", m.String(), "pattern", pattern)
		}
	}
	chosen := map[string]mcptool.Tool{}
	for _, tool := range offered {
		name := tool.Name
		matches := func(pattern string) bool { return pattern == name || glob.Match(pattern, name) }
		if m.Include != nil && !slices.ContainsFunc(m.Include, matches) || slices.ContainsFunc(m.Exclude, matches) {
			continue
		}
		tool = m.over(tool)
		tool.Name = m.Prefix + name
		codes := m.FailureCodes
		for _, override := range applicable(m.Overrides, matches) {
			tool, codes = override.over(tool), override.codesOver(codes)
		}
		if mistake := schema.SummaryMistake(tool); mistake != "" {
			slog.Warn("a summary has a mistake: "+mistake, "server", m.String(), "tool", tool.Name)
		}
		chosen[name] = mcptool.Tool{Tool: tool, FailureCodes: codes}
	}
	return chosen
}
