package toolfile

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/workers/internal/command"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/httptool"
)

type file struct {
	Strict  bool            `json:"strict" doc:"Refuse the file for what would otherwise be a warning."`
	Tools   []entry         `json:"tools"`
	MCP     []mcpServer     `json:"mcp"`
	OpenAPI []openAPISource `json:"openapi"`
}

// entry is a definition, in any provider's shape, and how it runs. Gemini's shape may define several tools.
type entry struct {
	schema.Pasted
	settings

	HTTP *httptool.Config `json:"http"`
	command.Program
}

func load(ctx context.Context, name string) ([]engine.Tool, []engine.Source, error) {
	var f file
	source, err := configfile.Load(name, &f)
	if err != nil {
		return nil, nil, err
	}
	source.Strict = f.Strict
	defer source.LogWarnings()
	var tools []engine.Tool
	named := map[string]bool{}
	for i, e := range f.Tools {
		at := configfile.Path{"tools", i}
		definitions, err := e.Tools()
		if err != nil {
			source.Faultf(at, "%v", err)
		}
		for _, definition := range definitions {
			if named[definition.Name] {
				source.Faultf(at.To("name"), "an earlier tool is named %q too", definition.Name)
			}
			named[definition.Name] = true
			definition.Description = cmp.Or(e.Description, definition.Description)
			if !e.review(source, at, definition) {
				continue
			}
			if handler := e.handler(source, at, filepath.Dir(name), definition.Parameters); handler != nil {
				tool := engine.NewTool(e.over(definition), handler)
				if _, err := tool.Definition(); err != nil {
					source.Faultf(at, "%v", err)
				}
				tools = append(tools, tool)
			}
		}
	}
	tools = append(tools, openAPITools(ctx, source, name, f.OpenAPI)...)
	sources := mcpSources(f.MCP, source, filepath.Dir(name))
	return tools, sources, source.Err()
}

// handler returns nil after it has noted a fault.
func (e entry) handler(source *configfile.File, at configfile.Path, dir string, parameters json.RawMessage) engine.Handler {
	if e.Command != nil || e.Env != nil || e.Dir != "" {
		return e.commandHandler(source, at, dir)
	}
	if e.HTTP == nil {
		source.Faultf(at, "needs http or command, which says how the tool runs")
		return nil
	}
	var declared struct {
		Properties map[string]any `json:"properties"`
	}
	if jsonx.Unmarshal(parameters, &declared) == nil && declared.Properties != nil {
		for _, name := range e.HTTP.Placeholders() {
			if _, ok := declared.Properties[name]; !ok {
				source.Faultf(at.To("http", "url"), "{%s} is not one of the tool's parameters", name)
			}
		}
	}
	httpStatuses.check(source, at, e.settings)
	config, err := e.HTTP.WithFilesOf(parameters)
	if err != nil {
		source.Faultf(at.To("http"), "%v", err)
		return nil
	}
	if config.Connected = e.Connection != ""; !config.Connected && config.TokenHeader != "" {
		source.Faultf(at.To("http", "token_header"), needsConnection)
	}
	handler, err := config.Handler(e.Effect, e.FailureCodes)
	if err != nil {
		source.Faultf(at.To("http"), "%v", err)
	}
	return handler
}
