package schemaform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// shape has the keywords that decide what a field looks like. The validator reads the others.
type shape struct {
	Ref                        string `json:"$ref"`
	Title, Description, Format string
	Type, AdditionalProperties any
	Default, Const             json.RawMessage
	Properties, Items          json.RawMessage
	Minimum, ExclusiveMinimum  json.Number
	Required, EnumNames        []string
	Enum, AllOf, AnyOf, OneOf  []json.RawMessage

	// kind is its one type other than null, if it has just one.
	kind    string
	choices []Choice
	// branches says that it takes values of several shapes.
	nullable, closed, branches bool
}

// maxHops ends a circle of references.
const maxHops = 8

func (f *Form) shapeOf(schema json.RawMessage) (s shape) {
	var outer shape
	for range maxHops {
		s = shape{}
		_ = json.Unmarshal(schema, &s) // a keyword of another type shapes nothing
		// Pydantic writes an optional value as a choice between that and null.
		options := slices.Concat(s.AnyOf, s.OneOf)
		others := slices.DeleteFunc(slices.Clone(options), func(option json.RawMessage) bool { return jsonx.Members(option)["type"] == "null" })
		s.Title, s.Description = cmp.Or(outer.Title, s.Title), cmp.Or(outer.Description, s.Description)
		s.nullable = outer.nullable || len(others) < len(options)
		if outer.Default != nil {
			s.Default = outer.Default
		}
		inner := slices.Concat(s.AllOf, others)
		if s.Ref != "" {
			inner = append(inner, f.resolve(s.Ref))
		}
		if s.choices = choicesOf(s, others); len(inner) != 1 || s.Properties != nil || s.choices != nil {
			s.branches = s.choices == nil && slices.ContainsFunc(inner, addsShape)
			break
		}
		outer, schema = s, inner[0]
	}
	types, _ := s.Type.([]any)
	if one, ok := s.Type.(string); ok {
		types = []any{one}
	}
	s.nullable, s.closed = s.nullable || slices.Contains(types, "null"), s.AdditionalProperties == false
	if types = slices.DeleteFunc(types, func(t any) bool { return t == "null" }); len(types) == 1 {
		s.kind, _ = types[0].(string)
	} else if len(types) == 0 && s.Properties != nil {
		s.kind = "object"
	}
	s.branches = s.branches || len(types) > 1
	return s
}

// addsShape is false for a branch that only constrains, such as "either of these is required".
func addsShape(branch json.RawMessage) bool {
	keywords := byName(branch)
	return keywords["type"] != nil || keywords["properties"] != nil || keywords["$ref"] != nil
}

func choicesOf(s shape, options []json.RawMessage) (choices []Choice) {
	add := func(value json.RawMessage, title string) {
		choices = append(choices, Choice{canonical(value), cmp.Or(title, api.Text(value), string(value))})
	}
	for i, value := range s.Enum {
		if i < len(s.EnumNames) {
			add(value, s.EnumNames[i])
		} else {
			add(value, "")
		}
	}
	for _, written := range options {
		var option shape
		if _ = json.Unmarshal(written, &option); option.Const == nil {
			return choices[:len(s.Enum)]
		}
		add(option.Const, option.Title)
	}
	if s.Const != nil {
		add(s.Const, "")
	}
	return choices
}

var (
	pointerEscapes   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")
)

// resolve works on the text, which has the order of the properties.
func (f *Form) resolve(ref string) json.RawMessage {
	if _, known := f.refs[ref]; !known {
		pointer, _ := url.PathUnescape(ref)
		node := f.schema
		for _, step := range strings.Split(pointer, "/")[1:] {
			node = byName(node)[pointerUnescapes.Replace(step)]
		}
		f.refs[ref] = node
	}
	return f.refs[ref]
}

func byName(object json.RawMessage) (members map[string]json.RawMessage) {
	_ = json.Unmarshal(object, &members)
	return members
}

func namesOf(object json.RawMessage) (names []string) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		name, ok := key.(string)
		if !ok || decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
		names = append(names, name)
	}
	return names
}

func canonical(value json.RawMessage) string { return string(jsonx.Canonical(value)) }

func isBlank(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

func kindOf(value json.RawMessage) string {
	if isBlank(value) {
		return ""
	}
	return cmp.Or(map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean"}[value[0]], "number")
}
