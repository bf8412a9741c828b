package question

import (
	"cmp"
	"encoding/json"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

var (
	formats = map[string]string{
		"email": "an e-mail address", "uri": "a URL", "date": "a date like 2030-12-31", "date-time": "a time like 2030-12-31T18:30:00Z",
	}
	types = map[string]string{
		"string": "text", "number": "a number like 12.5", "integer": "a whole number", "boolean": "yes or no", "array": "a list with commas",
	}
)

// Wants says what a person may type for the field.
func (f Field) Wants() string {
	if len(f.Choices) == 0 {
		return cmp.Or(formats[f.Format], types[f.Type])
	}
	listed := make([]string, len(f.Choices))
	for i, choice := range f.Choices {
		if listed[i] = choice.Value; !strings.EqualFold(choice.Title, choice.Value) {
			listed[i] += " (" + choice.Title + ")"
		}
	}
	if f.Type == "array" {
		return "any of " + strings.Join(listed, ", ")
	}
	return "one of " + strings.Join(listed, ", ")
}

// Defaults returns the field's default as a person would type it, item by item.
func (f Field) Defaults() (typed []string) {
	if json.Unmarshal(f.Default, &typed) == nil || f.Default == nil {
		return typed
	}
	if f.Type == "boolean" {
		return []string{map[bool]string{true: "yes", false: "no"}[string(f.Default) == "true"]}
	}
	return []string{api.Text(f.Default)}
}

// String describes the field on one line.
func (f Field) String() string {
	line := f.Name + ": " + f.Wants()
	if f.Default != nil {
		line += "; by default " + cmp.Or(strings.Join(f.Defaults(), ", "), "none")
	} else if !f.Required {
		line += "; optional"
	}
	about := f.Description
	if !strings.EqualFold(strings.ReplaceAll(f.Name, "_", " "), f.Label()) && f.Label() != f.Name {
		about = strings.TrimSuffix(f.Title+". "+about, ". ")
	}
	if about != "" {
		line += " — " + about
	}
	return text.Line(line)
}

// HowToAnswer tells a person who can only type what to type.
func (f Form) HowToAnswer() string {
	switch len(f.Fields) {
	case 0:
		return "Answer yes or no."
	case 1:
		return `Answer with the value, or with "decline".`
	}
	return `Answer with a line of "name: value" for each field, or with "decline".`
}
