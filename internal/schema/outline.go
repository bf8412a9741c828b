package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// References can make a small schema stand for an enormous tree, so an outline reads only so many parts.
const (
	maxOutlineParts = 2000
	maxOutlineDepth = 12
	maxOutlineText  = 2000
)

// Parameter is what a schema says of one value, in words.
type Parameter struct {
	Name, Type, Description string
	Required                bool
	// Rules are such as "at least 1".
	Rules []string
	// Members are those of an object, or of each item of a list or a map, the required ones first. Its alternatives follow them.
	Members []Parameter
}

// Outline describes a tool's arguments for a person. It leaves out conditions such as if and not.
func Outline(source json.RawMessage) Parameter {
	o := outliner{entered: map[string]bool{"#": true}}
	_ = jsonx.Unmarshal(source, &o.root) // a tool with no schema has no parameters
	return o.describe(o.root, 0)
}

type outliner struct {
	root  object
	parts int
	// entered has the references on the way to the current part.
	entered map[string]bool
}

func (o *outliner) describe(part any, depth int) (p Parameter) {
	if o.parts++; o.parts > maxOutlineParts || depth > maxOutlineDepth {
		return Parameter{Type: "see the schema"}
	}
	outer := o.entered
	o.entered = maps.Clone(outer)
	defer func() { o.entered = outer }()
	node := object{}
	recursive := o.merge(node, part, outer)
	description, _ := node["description"].(string)
	p = Parameter{Description: text.Clip(description, maxOutlineText), Rules: rulesOf(node)}
	types := typesOf(node)
	if recursive {
		p.Type, p.Rules = cmp.Or(strings.Join(types, " or "), "object"), append(p.Rules, "nested like the part that holds it")
		return p
	}
	p.Members = o.members(node, depth)
	for i, name := range types {
		if item, container := itemOf(node, name); item != nil {
			inner := o.describe(item, depth+1)
			if types[i] = container + " of " + inner.Type; strings.Contains(inner.Type, " or ") {
				types[i] = container + " of (" + inner.Type + ")"
			}
			for _, rule := range inner.Rules {
				p.Rules = append(p.Rules, "each "+rule)
			}
			p.Description, p.Members = cmp.Or(p.Description, inner.Description), append(p.Members, inner.Members...)
		}
	}
	p.Type = strings.Join(types, " or ")
	o.addAlternatives(&p, node, depth)
	p.Type = cmp.Or(p.Type, "any")
	return p
}

// merge gathers what a part says itself, by $ref and by allOf. It reports whether that leads back to a part around it.
func (o *outliner) merge(into object, part any, around map[string]bool) (recursive bool) {
	node, _ := part.(object)
	for keyword, value := range node {
		switch known, members := into[keyword], asObject(value); {
		case keyword == "properties" && known != nil && members != nil:
			members = maps.Clone(members)
			maps.Copy(members, asObject(known))
			into[keyword] = members
		case keyword == "required":
			into[keyword] = slices.Concat(list(known), list(value))
		case known == nil:
			into[keyword] = value
		}
	}
	others := list(node["allOf"])
	if ref, is := node["$ref"].(string); is && around[ref] {
		return true
	} else if is && !o.entered[ref] {
		o.entered[ref], others = true, slices.Concat([]any{Resolve(o.root, ref)}, others)
	}
	for _, other := range others {
		if o.parts++; o.parts <= maxOutlineParts && o.merge(into, other, around) {
			recursive = true
		}
	}
	return recursive
}

func asObject(value any) object {
	node, _ := value.(object)
	return node
}

func (o *outliner) members(node object, depth int) []Parameter {
	var required, optional []Parameter
	properties, needed := asObject(node["properties"]), map[string]bool{}
	for _, name := range list(node["required"]) {
		needed[fmt.Sprint(name)] = true
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if o.parts > maxOutlineParts {
			optional = append(optional, Parameter{Name: "…", Type: "see the schema"})
			break
		}
		member := o.describe(properties[name], depth+1)
		if member.Name, member.Required = text.Clip(name, maxOutlineText), needed[name]; member.Required {
			required = append(required, member)
		} else {
			optional = append(optional, member)
		}
	}
	for i, item := range list(node["prefixItems"]) {
		if o.parts <= maxOutlineParts {
			member := o.describe(item, depth+1)
			member.Name = fmt.Sprint("item ", i+1)
			optional = append(optional, member)
		}
	}
	return append(required, optional...)
}

// addAlternatives takes a single one that stands beside null for the value itself, since that is how generators write an optional value.
func (o *outliner) addAlternatives(p *Parameter, node object, depth int) {
	var types []string
	var options []Parameter
	for _, branch := range slices.Concat(list(node["anyOf"]), list(node["oneOf"])) {
		if o.parts > maxOutlineParts {
			break
		}
		option := o.describe(branch, depth+1)
		if !slices.Contains(types, option.Type) {
			types = append(types, option.Type)
		}
		if option.Type != "null" {
			option.Name = fmt.Sprint("option ", len(options)+1)
			options = append(options, option)
		}
	}
	p.Type = cmp.Or(p.Type, strings.Join(types, " or "))
	if len(options) == 1 {
		only := options[0]
		p.Description, p.Rules, p.Members = cmp.Or(p.Description, only.Description), append(p.Rules, only.Rules...), append(p.Members, only.Members...)
	} else if slices.ContainsFunc(options, func(option Parameter) bool { return len(option.Rules)+len(option.Members)+len(option.Description) > 0 }) {
		p.Members = append(p.Members, options...)
	}
}
