package question

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

var (
	yes = []string{"yes", "y", "true", "ok", "okay", "done"}
	no  = []string{"no", "n", "false"}

	wholeNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
	anyNumber   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

func isOneOf(typed string, words ...string) bool {
	return slices.Contains(words, strings.ToLower(strings.TrimRight(strings.TrimSpace(typed), ".!")))
}

// Declines reports whether what a person has typed is their refusal to answer.
func (f Form) Declines(typed string) bool {
	if len(f.Fields) == 1 {
		if _, isChoice := f.Fields[0].choice(typed); isChoice {
			return false
		}
	}
	return isOneOf(typed, "decline") || len(f.Fields) == 0 && isOneOf(typed, no...)
}

// Read returns the object that an answer stands for. The answer is that object as JSON,
// or a line of "name: value" for each field, or the value of the only field.
func (f Form) Read(typed string) (json.RawMessage, error) {
	typed = strings.TrimSpace(strings.TrimPrefix(typed, "\uFEFF"))
	var object map[string]json.RawMessage
	switch {
	case typed == "":
		return nil, errors.New("it is blank")
	case len(typed) > maxAnswerBytes:
		return nil, errTooLong
	case strings.HasPrefix(typed, "{"):
		if err := json.Unmarshal([]byte(typed), &object); err != nil {
			return nil, fmt.Errorf("it begins like a JSON object, and is none: %w", err)
		}
		return f.check(object)
	case len(f.Fields) == 0 && isOneOf(typed, yes...):
		return json.RawMessage("{}"), nil
	case len(f.Fields) == 0:
		return nil, errors.New("it must be yes or no")
	}
	values, err := f.valuesIn(typed)
	if err != nil {
		return nil, err
	}
	return f.Fill(values)
}

var errTooLong = fmt.Errorf("it has more than %d bytes", maxAnswerBytes)

func (f Form) valuesIn(typed string) (map[string][]string, error) {
	values := map[string][]string{}
	if len(f.Fields) == 1 {
		if field, value, named := f.fieldAtStartOf(typed); named {
			return map[string][]string{field.Name: field.Split(value)}, nil
		}
		return map[string][]string{f.Fields[0].Name: f.Fields[0].Split(typed)}, nil
	}
	for line := range strings.Lines(typed) {
		field, value, named := f.fieldAtStartOf(strings.TrimLeft(line, "-* \t"))
		switch _, twice := values[field.Name]; {
		case named && twice:
			return nil, fmt.Errorf("%s is given twice", field.Name)
		case named:
			values[field.Name] = field.Split(value)
		case strings.TrimSpace(line) != "":
			return nil, fmt.Errorf("%q does not begin with a field's name and a colon; the fields are %s", text.Clip(strings.TrimSpace(line), 100), f.names())
		}
	}
	return values, nil
}

// fieldAtStartOf goes by names first, since one field's title may be another's name.
func (f Form) fieldAtStartOf(line string) (_ Field, rest string, named bool) {
	for _, field := range f.Fields {
		if rest, named := strings.CutPrefix(line, field.Name+":"); named {
			return field, rest, true
		}
	}
	name, rest, hasColon := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	for _, field := range f.Fields {
		if hasColon && (strings.EqualFold(field.Name, name) || strings.EqualFold(field.Label(), name)) {
			return field, rest, true
		}
	}
	return Field{}, "", false
}

func (f Form) names() string {
	names := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		names[i] = field.Name
	}
	return strings.Join(names, ", ")
}

// Split returns the values in what was typed for a field: none if that is blank, and for a list those between the commas.
func (f Field) Split(typed string) []string {
	typed = strings.TrimSpace(typed)
	if _, isChoice := f.choice(typed); typed == "" {
		return nil
	} else if f.Type != "array" || isChoice {
		return []string{typed}
	}
	return strings.Split(typed, ",")
}

// Fill is Read for the values of each field, by its name. A field that has nil is left out.
func (f Form) Fill(values map[string][]string) (json.RawMessage, error) {
	object := map[string]json.RawMessage{}
	for _, field := range f.Fields {
		items := []json.RawMessage{}
		for _, typed := range values[field.Name] {
			item, err := field.value(strings.TrimSpace(typed))
			if err != nil {
				return nil, fmt.Errorf("%s %w", field.Name, err)
			}
			items = append(items, item)
		}
		if field.Type == "array" && values[field.Name] != nil {
			object[field.Name] = jsonx.Must(items)
		} else if len(items) > 0 {
			object[field.Name] = items[0]
		}
	}
	return f.check(object)
}

func (f Field) value(typed string) (json.RawMessage, error) {
	if chosen, isChoice := f.choice(typed); isChoice {
		typed = chosen
	} else if len(f.Choices) > 0 {
		return nil, errors.New("must be " + f.Wants())
	}
	switch {
	case f.Type == "string" || f.Type == "array":
		return jsonx.Must(typed), nil
	case f.Type == "boolean" && (isOneOf(typed, yes...) || isOneOf(typed, no...)):
		return jsonx.Must(isOneOf(typed, yes...)), nil
	case f.Type == "integer" && wholeNumber.MatchString(typed), f.Type == "number" && anyNumber.MatchString(typed):
		return json.RawMessage(typed), nil
	}
	return nil, errors.New("must be " + f.Wants())
}

// choice takes a value as it is written, and else in any case or by its title.
func (f Field) choice(typed string) (value string, found bool) {
	typed = strings.TrimSpace(typed)
	at := slices.IndexFunc(f.Choices, func(c Choice) bool { return c.Value == typed })
	if at < 0 {
		at = slices.IndexFunc(f.Choices, func(c Choice) bool { return strings.EqualFold(c.Value, typed) || strings.EqualFold(c.Title, typed) })
	}
	if at < 0 {
		return "", false
	}
	return f.Choices[at].Value, true
}

// check fills in the defaults, and holds the object to the schema.
func (f Form) check(object map[string]json.RawMessage) (json.RawMessage, error) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.ContainsFunc(f.Fields, func(field Field) bool { return field.Name == name }) {
			return nil, fmt.Errorf("the form has no field %q", text.Clip(name, 100))
		}
	}
	if len(f.Fields) == 0 {
		return json.RawMessage("{}"), nil
	}
	for _, field := range f.Fields {
		if object[field.Name] == nil && field.Default != nil {
			object[field.Name] = field.Default
		} else if object[field.Name] == nil && field.Required {
			return nil, fmt.Errorf("%s is missing", field.Name)
		}
	}
	checked, err := f.schema.Check(jsonx.Must(object))
	if len(checked) > maxAnswerBytes {
		return nil, errTooLong
	}
	return checked, err
}
