package question

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
)

const maxFields = 50

// Form is what a question wants to know. One with no fields wants a yes.
type Form struct {
	// Fields are in the order of their author.
	Fields []Field
	schema *schema.Schema
}

// Field is one value of a form.
type Field struct {
	Name, Title, Description string
	// Type is string, number, integer or boolean, or array for any number of the choices.
	Type, Format string
	Required     bool
	Default      json.RawMessage
	Choices      []Choice
}

// Choice is one of the values that a field takes.
type Choice struct{ Value, Title string }

// Label is what a person calls the field.
func (f Field) Label() string { return cmp.Or(f.Title, f.Name) }

// property has the keywords that shape a field. The validator reads the others.
type property struct {
	Type, Title, Description, Format string
	Default, Const                   json.RawMessage
	Enum                             []json.RawMessage
	EnumNames                        []string
	OneOf, AnyOf                     []property
	Items                            *property
}

// ParseForm reads the JSON Schema of a flat object. It takes nil for a form with no fields.
func ParseForm(source json.RawMessage) (form Form, err error) {
	if source == nil {
		return form, nil
	} else if len(source) > maxFormBytes {
		return form, fmt.Errorf("its form has more than %d bytes", maxFormBytes)
	}
	if form.schema, err = schema.Compile(source); err != nil {
		return form, fmt.Errorf("its form is no JSON Schema: %w", err)
	}
	var root struct {
		Properties json.RawMessage
		Required   []string
	}
	if json.Unmarshal(source, &root) != nil || !form.schema.IsObject() {
		return form, errors.New("its form must have the type object")
	}
	properties := json.NewDecoder(bytes.NewReader(root.Properties))
	for _, _ = properties.Token(); properties.More(); {
		key, _ := properties.Token()
		name, _ := key.(string)
		var p property
		err := properties.Decode(&p)
		field, flat := p.field(name, slices.Contains(root.Required, name))
		if err != nil || !flat {
			return form, fmt.Errorf("the field %q must be a string, a number, a boolean or a list of choices", text.Clip(name, 100))
		}
		if form.Fields = append(form.Fields, field); len(form.Fields) > maxFields {
			return form, fmt.Errorf("its form has more than %d fields", maxFields)
		}
	}
	return form, nil
}

func (p property) field(name string, required bool) (_ Field, flat bool) {
	field := Field{Name: name, Title: p.Title, Description: p.Description, Required: required}
	if string(p.Default) != "null" {
		field.Default = p.Default
	}
	// Pydantic writes an optional value as a choice between that and null.
	if p.Type == "" && len(p.AnyOf) == 2 && p.AnyOf[1].Type == "null" {
		p = p.AnyOf[0]
	}
	field.Type, field.Format, field.Choices = p.Type, p.Format, p.choices()
	if p.Type == "array" && p.Items != nil {
		field.Choices = p.Items.choices()
		return field, len(field.Choices) > 0 || p.Items.Type == "string"
	}
	if p.Type == "" && len(field.Choices) > 0 {
		field.Type = "string"
	}
	return field, slices.Contains([]string{"string", "number", "integer", "boolean"}, field.Type)
}

func (p property) choices() (choices []Choice) {
	for i, value := range p.Enum {
		choice := Choice{api.Text(value), api.Text(value)}
		if i < len(p.EnumNames) {
			choice.Title = p.EnumNames[i]
		}
		choices = append(choices, choice)
	}
	for _, option := range slices.Concat(p.OneOf, p.AnyOf, []property{{Const: p.Const}}) {
		if value := api.Text(option.Const); option.Const != nil {
			choices = append(choices, Choice{value, cmp.Or(option.Title, value)})
		}
	}
	return choices
}
