// Package schemaform makes a form's fields from a JSON Schema and the present values, and reads what was typed back into JSON.
// A field that was not touched keeps its value byte for byte, and one that was absent stays absent.
package schemaform

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/argpath"
)

// Past these limits, an object is one JSON field, and a choice is typed.
const (
	maxFields  = 200
	maxDepth   = 5
	maxChoices = 300
)

// Control is how a field is filled in.
type Control string

// Lines is a list with one item on each line, and Checkboxes a list of choices. A Group holds an object's fields.
const (
	Text       Control = "text"
	Date       Control = "date"
	Number     Control = "number"
	Select     Control = "select"
	Checkboxes Control = "checkboxes"
	Lines      Control = "lines"
	JSON       Control = "json"
	Group      Control = "group"
)

// Options say what may be changed. The paths are those of package argpath.
type Options struct {
	// ID is unique on the page.
	ID string
	// Bound are the arguments that the system sets.
	Bound []string
	// Editable are the only others that may be changed. With nil, all may be.
	Editable []string
}

// Form is the fields of one object.
type Form struct {
	Options
	Root   *Field
	schema json.RawMessage
	refs   map[string]json.RawMessage
	count  int
}

// Field is one value of a form, or a group of them.
type Field struct {
	// Key is the name of its control, and ID that control's id.
	Key, ID            string
	Label, Description string
	Control            Control
	Required           bool
	// Fixed says why it cannot be changed, if it cannot.
	Fixed string
	// Hint is for an empty control, and Keyboard its inputmode.
	Hint, Keyboard string
	Choices        []Choice
	Fields         []*Field
	// Value is nil if it is absent.
	Value json.RawMessage
	// Typed is what the control holds: the value, or after Read what was sent. Checkboxes have one for each that is ticked.
	Typed []string
	// Fault is what Read found wrong.
	Fault string

	name, pointer string
	shape, item   shape
}

// Choice is one of the values that a field takes. Its Value is JSON.
type Choice struct{ Value, Title string }

// Shown is the text in the field's control.
func (f *Field) Shown() string { return strings.Join(f.Typed, "\n") }

// Has reports whether a choice is made.
func (f *Field) Has(value string) bool { return slices.Contains(f.Typed, value) }

// New makes the form. The schema and the values may be nil; a value that the schema does not name gets a field too.
func New(schema, values json.RawMessage, options Options) *Form {
	f := &Form{Options: options, schema: schema, refs: map[string]json.RawMessage{}}
	f.Root = &Field{Key: "arg", ID: options.ID + "-arg", Label: "Arguments", Required: true, Value: values, shape: f.shapeOf(schema)}
	f.Root.shape.kind = "object"
	f.fill(f.Root, "", 0)
	return f
}

func (f *Form) fill(field *Field, path string, depth int) {
	field.Fixed = f.whyFixed(path)
	if field.shape.kind == "" && !field.shape.branches {
		field.shape.kind = kindOf(field.Value)
	}
	names := memberNames(field)
	isObject := field.shape.kind == "object" && (isBlank(field.Value) || kindOf(field.Value) == "object")
	takesNothing := len(names) == 0 && (field.shape.closed || depth == 0 && field.shape.Properties != nil)
	if !isObject || field.Fixed != "" && depth > 0 || field.shape.branches || len(names) == 0 && !takesNothing || depth >= maxDepth || f.count+len(names) > maxFields {
		field.item = f.shapeOf(field.shape.Items)
		field.chooseControl()
		return
	}
	field.Control, f.count = Group, f.count+len(names)
	schemas, values := byName(field.shape.Properties), byName(field.Value)
	for _, name := range names {
		step := "/" + url.QueryEscape(name) // a browser changes the line ends in a control's name
		member := &Field{
			Key: field.Key + step, ID: field.ID + step, Required: slices.Contains(field.shape.Required, name), Value: values[name],
			name: name, pointer: field.pointer + "/" + pointerEscapes.Replace(name), shape: f.shapeOf(schemas[name]),
		}
		member.Label, member.Description = cmp.Or(member.shape.Title, name, `""`), member.shape.Description
		f.fill(member, strings.TrimPrefix(path+"."+name, "."), depth+1)
		field.Fields = append(field.Fields, member)
	}
}

// memberNames are in the order of the schema's author.
func memberNames(field *Field) []string {
	names, seen := []string{}, map[string]bool{}
	for _, name := range slices.Concat(namesOf(field.shape.Properties), namesOf(field.Value), field.shape.Required) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

func (f *Form) whyFixed(path string) string {
	touches := func(editable string) bool { return argpath.Covers(editable, path) || argpath.Covers(path, editable) }
	switch {
	case slices.ContainsFunc(f.Bound, func(bound string) bool { return argpath.Covers(bound, path) }):
		return setBySystem
	case path != "" && f.Editable != nil && !slices.ContainsFunc(f.Editable, touches):
		return "May not be changed"
	}
	return ""
}

const setBySystem = "Set by the system"

// Hidden reports that there is neither a value to show nor one to give.
func (f *Field) Hidden() bool { return f.Fixed != "" && f.Fixed != setBySystem && f.Value == nil }

// TakesInput reports whether it, or any field in it, can be filled in.
func (f *Field) TakesInput() bool {
	return f.Fixed == "" && (f.Control != Group || slices.ContainsFunc(f.Fields, (*Field).TakesInput))
}
