package openapi

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	clipping "callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/httptool"
)

// Some specs hold pages about an operation, and every request to the model would pay for them.
const maxDescriptionBytes = 1000

// argument is a property of a tool's schema, as the spec describes it.
type argument struct {
	schema      any
	description string
	required    bool
}

// Tool makes the operation's tool, with the definition that adjust returns and the effect of that. An error is the reason to skip it.
func (s *Service) Tool(o Operation, policy httptool.Policy, adjust func(contracts.Tool) contracts.Tool) (engine.Tool, error) {
	if o.err != nil {
		return engine.Tool{}, o.err
	}
	if o.method == http.MethodTrace {
		return engine.Tool{}, errors.New("TRACE only echoes the request")
	}
	to := s.routeOf(o)
	client, err := s.client(o.doc, to)
	if err != nil {
		return engine.Tool{}, err
	}
	p := newRequestTemplate(o, to.base)
	arguments, err := o.arguments(p, client)
	if err != nil {
		return engine.Tool{}, err
	}
	definition := contracts.Tool{Name: o.Name, Description: o.description(), Effect: contracts.Write}
	_, definition.MayAccept = members(o.node["responses"])["202"]
	if o.method == http.MethodGet {
		definition.Effect = contracts.Read
	}
	if definition.Parameters, err = o.doc.schemaOf(arguments); err != nil {
		return engine.Tool{}, err
	}
	definition = adjust(definition)
	if policy.Effect = definition.Effect; policy.Effect == contracts.Read {
		policy.FailureCodes = nil // an entry's list is about its changes
	}
	tool := engine.NewTool(definition, client.Handler(p.request, policy))
	_, err = tool.Definition()
	return tool, err
}

// arguments also notes in the template where each one goes.
func (o Operation) arguments(p *requestTemplate, client *httptool.Client) (map[string]argument, error) {
	declared, err := o.parameters(p.path + p.query)
	if err != nil {
		return nil, err
	}
	arguments := map[string]argument{}
	for _, node := range declared {
		at := placeOf(node)
		if at.in == "body" || at.in == "formData" || o.doc.withheld(at, client) || p.fixes(at) {
			continue
		}
		parameter, described, err := o.doc.parameter(node)
		if err != nil {
			return nil, err
		}
		parameter.argument = freeName(arguments, at.name, at.in)
		arguments[parameter.argument] = described
		p.parameters = append(p.parameters, parameter)
	}
	p.body, err = o.body(declared, arguments)
	return arguments, err
}

// taken ignores case, as the check of arguments does.
func taken(arguments map[string]argument, name string) bool {
	for other := range arguments {
		if strings.EqualFold(other, name) {
			return true
		}
	}
	return false
}

func freeName(arguments map[string]argument, name, qualifier string) string {
	for taken(arguments, name) {
		name = qualifier + "_" + name
	}
	return name
}

func (o Operation) description() string {
	summary, detail := strings.TrimSpace(text(o.node["summary"])), strings.TrimSpace(text(o.node["description"]))
	if strings.HasPrefix(detail, summary) {
		summary = ""
	}
	description := cmp.Or(strings.TrimSpace(summary+"\n\n"+detail), text(o.item["summary"]), o.String())
	if isTrue(o.node["deprecated"]) {
		description = "Deprecated. " + description
	}
	return clipping.Clip(description, maxDescriptionBytes)
}

// accept asks for JSON where the operation offers it, among other types or alone.
func (o Operation) accept() string {
	offered := o.mediaTypes("produces")
	for status, response := range members(o.node["responses"]) {
		if response, _ := o.doc.resolve(response); strings.HasPrefix(status, "2") {
			offered = slices.AppendSeq(offered, maps.Keys(members(response["content"])))
		}
	}
	mediaType, kind := best(offered)
	if kind != asJSON || strings.Contains(mediaType, "*") {
		return ""
	}
	return mediaType
}

// mediaTypes reads Swagger's consumes or produces.
func (o Operation) mediaTypes(key string) (types []string) {
	listed := items(o.node[key])
	if len(listed) == 0 {
		listed = items(o.doc.root[key])
	}
	for _, mediaType := range listed {
		types = append(types, text(mediaType))
	}
	return types
}
