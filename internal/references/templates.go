package references

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// Template is the arguments that a step or a rule has for a tool.
type Template struct {
	Tool   string
	Schema *schema.Schema
	Args   json.RawMessage
	// Bound are the arguments that come from elsewhere, and IfMissing is the advice for one that is required and does not.
	Bound     map[string]bool
	IfMissing string
}

// Mistake is something that a tool would refuse, or not understand, whatever the expressions give.
type Mistake struct {
	Below configfile.Path
	Text  string
	// Refused says that it is a name which the schema forbids.
	Refused bool
}

func (m Mistake) place() string {
	if len(m.Below) == 0 {
		return ""
	}
	return ", in " + m.Below.String()
}

// Mistakes finds none if the schema is not known, or one expression gives all the arguments.
func (t Template) Mistakes() (mistakes []Mistake) {
	arguments := map[string]any{}
	if t.Schema == nil || t.Args != nil && jsonx.Unmarshal(t.Args, &arguments) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		m := Mistake{configfile.Path{name}, t.Tool + " has no such parameter; remove it", t.Schema.Refuses(name)}
		meant := t.Schema.Meant(name)
		if meant != "" {
			m.Text = fmt.Sprintf("%s has no such parameter; did you mean %s?", t.Tool, meant)
		}
		if m.Refused || !t.Schema.Declares(name) && meant != "" {
			mistakes = append(mistakes, m)
		}
	}
	for _, name := range t.Schema.Required() {
		if _, given := arguments[name]; !given && !t.Bound[name] {
			mistakes = append(mistakes, Mistake{Text: fmt.Sprintf("%s requires %s; %s", t.Tool, name, t.IfMissing)})
		}
	}
	_, err := t.Schema.Check(t.Args)
	faults, _ := errors.AsType[schema.Faults](err)
	for _, fault := range faults {
		if below, value := fault.Locate(arguments); len(below) > 0 && isCertain(fault, value) {
			mistakes = append(mistakes, Mistake{Below: below, Text: argumentAdvice(t.Tool, fault)})
		}
	}
	return mistakes
}

var wrongType = regexp.MustCompile(`^expected ([a-z ]+), but got (\w+)(; or expected null, but got \w+)?$`)

// isCertain reports whether a fault stays once the expressions in the value have been filled in.
func isCertain(fault schema.Fault, value any) bool {
	if !bytes.Contains(jsonx.Must(value), []byte("{{")) {
		return true
	}
	if written, _ := value.(string); strings.HasPrefix(written, "{{") && strings.HasSuffix(written, "}}") {
		return false
	}
	aboutKeys := strings.HasPrefix(fault.Message, "missing properties") || strings.HasPrefix(fault.Message, "additionalProperties")
	return wrongType.MatchString(fault.Message) || aboutKeys && !strings.Contains(fault.Message, "; or ")
}

var howToWrite = map[string]string{
	"string":  "text; put quotes around it",
	"number":  "a number; write one without quotes, or one {{ expression }} with no text around it",
	"integer": "a whole number; write one without quotes, or one {{ expression }} with no text around it",
	"boolean": "true or false; write one of them without quotes",
	"array":   "a list; write [a, b]",
	"object":  "keys with values; write {name: value}",
}

func argumentAdvice(tool string, fault schema.Fault) string {
	types := wrongType.FindStringSubmatch(fault.Message)
	if types == nil {
		return tool + " would refuse it: " + fault.Message
	}
	wanted, _, _ := strings.Cut(strings.TrimPrefix(types[1], "null or "), " ")
	switch {
	case types[2] == "null":
		return "has no value, and " + tool + " needs one; give it one, or remove it"
	case wanted == "string" && (types[2] == "array" || types[2] == "object"):
		return tool + " takes text; give one value, and put quotes around it if it starts with { or ["
	case howToWrite[wanted] == "":
		return tool + " takes " + types[1]
	}
	return tool + " takes " + howToWrite[wanted]
}
