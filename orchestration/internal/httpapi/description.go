package httpapi

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"callyard.dev/callyard/contracts/api"
)

// huma publishes a schema's Extensions and does not check them. So they hold
// the rules that Callyard checks itself, with errors that are clearer than a validator's.

type object = map[string]any

func description() huma.Config {
	config := huma.DefaultConfig("Callyard", "1")
	config.Info.Description = "Runs the tool calls of LLM agents. The model proposes; the backend decides. " +
		"/v1/chat/completions, /v1/models and /mcp follow OpenAI's protocol and MCP, and are not described here. " +
		"On any route, the header Callyard-Tenant confines the request to that tenant."
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"key": {}}}
	// No page that loads from a CDN, and no $schema member in the answers.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.RejectUnknownQueryParameters = true
	format := huma.Format{Marshal: writeJSON, Unmarshal: readJSON}
	config.Formats = map[string]huma.Format{"application/json": format, "json": format}
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[api.ToolChoice](), reflect.TypeFor[toolChoices]())
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[api.ToolChoices](), reflect.TypeFor[toolChoices]())
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[json.Number](), reflect.TypeFor[float64]())
	return config
}

// toolChoices describes api.ToolChoices.
type toolChoices struct{}

func (toolChoices) Schema(huma.Registry) *huma.Schema {
	name := object{"type": "string", "minLength": 1}
	naming := func(member string, schema object) object {
		return object{"type": "object", "required": []string{"type", member}, "properties": object{"type": object{"const": "function"}, member: schema}}
	}
	one := object{"oneOf": []object{
		{"type": "string", "enum": []api.ToolMode{api.ToolsAuto, api.ToolsRequired, api.ToolsNone}},
		naming("function", object{"type": "object", "required": []string{"name"}, "properties": object{"name": name}}),
		naming("name", name),
	}}
	return &huma.Schema{
		Description: `"auto", "required", "none", {"type": "function", "function": {"name": …}}, or a list with one of those for each round.`,
		Extensions:  object{"anyOf": []object{one, {"type": "array", "items": one}, {"type": "null"}}},
	}
}

// describeInputs adds what the Go types of the routes cannot say.
func describeInputs(spec *huma.OpenAPI) {
	schemas, described := spec.Components.Schemas, map[*huma.Schema]bool{}
	for _, path := range spec.Paths {
		for _, op := range []*huma.Operation{path.Get, path.Post, path.Put, path.Patch, path.Delete} {
			if op == nil {
				continue
			}
			if body := op.RequestBody; body != nil && body.Content["application/json"] != nil {
				describeBody(schemas, body.Content["application/json"].Schema, described)
			}
			for _, parameter := range op.Parameters {
				// An empty parameter counts as absent.
				parameter.AllowEmptyValue = parameter.In == "query"
				if parameter.Name == "wait" {
					parameter.Schema.Extensions = object{"pattern": `^[+-]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`}
				}
			}
		}
	}
	// An outcome must not be lost for a member that its sender adds.
	schemas.Map()["CallbackReport"].AdditionalProperties = true
	// It was released as any value, and a description may not come to take less.
	schemas.Map()["TrialData"].Properties["context"].Extensions = nil
}

// describeBody says, at every depth, that a member which is null counts as absent, and which raw members are objects.
func describeBody(schemas huma.Registry, body *huma.Schema, described map[*huma.Schema]bool) {
	if body != nil && body.Ref != "" {
		body = schemas.SchemaFromRef(body.Ref)
	}
	if body == nil || described[body] {
		return
	}
	described[body] = true
	describeBody(schemas, body.Items, described)
	for name, member := range body.Properties {
		describeBody(schemas, member, described)
		switch {
		case name == "context" || name == "arguments" || name == "parameters":
			member.Extensions = object{"type": []string{"object", "null"}}
		case slices.Contains(body.Required, name):
		case member.Ref != "":
			// A member that refers to a schema cannot add null to its type.
			schemas.SchemaFromRef(member.Ref).Nullable = true
		case member.Type != "":
			if member.Nullable = true; member.Enum != nil {
				member.Enum = append(member.Enum, nil)
			}
		}
	}
}
