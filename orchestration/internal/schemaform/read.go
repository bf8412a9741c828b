package schemaform

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// Read returns the object that a sent form stands for, which fits the schema but for bound arguments.
// Otherwise its error is a [*Refusal], and the form has what was typed and each field's fault, to be shown again.
func (f *Form) Read(sent url.Values) (json.RawMessage, error) {
	value, _ := f.Root.read(sent)
	if isBlank(value) {
		value = json.RawMessage("{}")
	}
	f.Root.findMissing(value)
	f.validate(value)
	if refusal := f.refusal(); refusal != nil {
		return nil, refusal
	}
	return value, nil
}

// WasSent reports whether any of the form's fields is among those sent.
func (f *Form) WasSent(sent url.Values) bool {
	for key := range sent {
		if key == f.Root.Key || strings.HasPrefix(key, f.Root.Key+"/") {
			return true
		}
	}
	return false
}

// read returns nil for a value that is absent.
func (f *Field) read(sent url.Values) (_ json.RawMessage, changed bool) {
	if f.Control == Group {
		return f.readGroup(sent)
	}
	typed, wasSent := sent[f.Key]
	if !wasSent || f.Fixed != "" {
		return f.Value, false
	}
	before := f.Typed
	if f.Control == Checkboxes {
		// Those that stay ticked keep their order.
		kept := slices.DeleteFunc(slices.Clone(before), func(value string) bool { return !slices.Contains(typed, value) })
		f.Typed = slices.Concat(kept, slices.DeleteFunc(slices.Clone(typed), func(value string) bool { return value == "" || slices.Contains(before, value) }))
	} else {
		f.Typed = []string{strings.ReplaceAll(typed[0], "\r\n", "\n")}
	}
	if f.Shown() == strings.Join(before, "\n") && (f.Value != nil || !f.Required || !f.isList()) {
		return f.Value, false
	}
	value, fault := f.parse()
	if f.Fault = fault; fault != "" {
		return f.Value, true
	}
	return value, f.Shown() != strings.Join(before, "\n")
}

func (f *Field) isList() bool { return f.Control == Lines || f.Control == Checkboxes }

func (f *Field) readGroup(sent url.Values) (_ json.RawMessage, changed bool) {
	values, names := map[string]json.RawMessage{}, namesOf(f.Value)
	for _, member := range f.Fields {
		value, differs := member.read(sent)
		if values[member.name], changed = value, changed || differs; member.Value == nil {
			names = append(names, member.name)
		}
	}
	if !changed && (f.Value != nil || !f.Required) {
		return f.Value, false
	}
	var members [][]byte
	for _, name := range names {
		if values[name] != nil {
			members = append(members, slices.Concat(jsonx.Must(name), []byte(":"), values[name]))
		}
	}
	if len(members) == 0 && !f.Required {
		return nil, changed
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), changed
}

func (f *Field) parse() (_ json.RawMessage, fault string) {
	typed := f.Shown()
	switch {
	case f.isList():
		return f.parseList()
	case strings.TrimSpace(typed) == "" && f.Required && f.shape.nullable:
		return json.RawMessage("null"), ""
	case strings.TrimSpace(typed) == "":
		return nil, ""
	case f.Control == JSON:
		value, err := jsonx.Typed(typed)
		if err != nil {
			return nil, "This is not JSON: " + err.Error() + "."
		}
		return value, ""
	case f.Control == Text && strings.Contains(api.Text(f.Value), "\r\n"):
		typed = strings.ReplaceAll(typed, "\n", "\r\n")
	}
	return f.parseItem(f.shape, typed)
}

func (f *Field) parseList() (_ json.RawMessage, fault string) {
	items := []json.RawMessage{}
	for line := range strings.Lines(f.Shown()) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		item, fault := f.parseItem(f.item, line)
		if fault != "" {
			return nil, "“" + text.Clip(line, 40) + "”: " + fault
		}
		items = append(items, item)
	}
	return jsonx.Must(items), ""
}

var number = regexp.MustCompile(`^\+?(-?)0*(\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func (f *Field) parseItem(want shape, typed string) (_ json.RawMessage, fault string) {
	if f.Control == Select || f.Control == Checkboxes {
		if !slices.ContainsFunc(f.Choices, func(c Choice) bool { return c.Value == typed }) {
			return nil, "Choose one of those that are offered."
		}
		return json.RawMessage(typed), ""
	} else if want.kind == "string" {
		return jsonx.Must(typed), ""
	}
	typed = strings.Replace(strings.TrimSpace(typed), "−", "-", 1)
	parts := number.FindStringSubmatch(typed)
	// A comma divides thousands for some people, and decimals for others.
	if parts == nil || !strings.ContainsAny(strings.TrimSuffix(typed, parts[4]), "0123456789") {
		if want.kind == "integer" {
			return nil, "Write a whole number in digits only, such as 1200."
		}
		return nil, "Write a number with no comma or unit, such as 1200.50."
	}
	if parts[2] == "" {
		parts[2] = "0"
	}
	return json.RawMessage(strings.Join(parts[1:], "")), ""
}

// findMissing marks what an object that is given must have, and has not.
func (f *Field) findMissing(value json.RawMessage) {
	if value == nil && f.Required && f.Fixed == "" && f.Fault == "" {
		f.Fault = "This is needed."
	} else if members := byName(value); members != nil {
		for _, member := range f.Fields {
			member.findMissing(members[member.name])
		}
	}
}
