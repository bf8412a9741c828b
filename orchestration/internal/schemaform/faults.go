package schemaform

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
)

// Refusal says what is wrong with a sent form. It is also a [contracts.Error] that names each field.
type Refusal struct {
	// Faults are by the keys of their fields.
	Faults map[string]string
	whole  *contracts.Error
}

func (r *Refusal) Error() string { return r.whole.Message }
func (r *Refusal) Unwrap() error { return r.whole }

func (f *Form) refusal() *Refusal {
	faults, lines := map[string]string{}, []string{}
	var collect func(field *Field)
	collect = func(field *Field) {
		if field.Fault != "" {
			field.Fault = text.Line(text.Clip(field.Fault, 500))
			faults[field.Key], lines = field.Fault, append(lines, text.Line(field.Label)+": "+field.Fault)
		}
		for _, member := range field.Fields {
			collect(member)
		}
	}
	if collect(f.Root); len(faults) == 0 {
		return nil
	}
	return &Refusal{faults, contracts.Errorf(contracts.InvalidArguments, "%s", strings.Join(lines, "\n"))}
}

// validate gives each field the first thing that the schema finds wrong in it.
func (f *Form) validate(value json.RawMessage) {
	err := schema.CheckObject(value)
	if compiled, unusable := schema.Compile(f.schema); err == nil && unusable == nil {
		_, err = compiled.Check(value)
	}
	faults, _ := errors.AsType[schema.Faults](err)
	for _, fault := range faults {
		field, below := f.Root.at(fault.Path)
		// What is missing has been marked, or will be bound.
		missing := strings.HasPrefix(fault.Message, "missing properties") && !strings.Contains(fault.Message, "; or ") && (field.Control == Group || len(f.Bound) > 0)
		if field.Fault == "" && field.Fixed != setBySystem && !missing {
			field.Fault = place(below) + inPlainWords(fault.Message)
		}
	}
}

// at returns the innermost field on a JSON Pointer, and the rest of that.
func (f *Field) at(pointer string) (_ *Field, below string) {
	for _, member := range f.Fields {
		if pointer == member.pointer || strings.HasPrefix(pointer, member.pointer+"/") {
			return member.at(pointer)
		}
	}
	return f, strings.TrimPrefix(pointer, f.pointer)
}

func place(pointer string) string {
	if pointer == "" {
		return ""
	}
	steps := strings.Split(pointer[1:], "/")
	for i, step := range steps {
		if steps[i] = pointerUnescapes.Replace(step); strings.Trim(step, "0123456789") == "" {
			index, _ := strconv.Atoi(step)
			steps[i] = "item " + strconv.Itoa(index+1)
		}
	}
	return "In " + strings.Join(steps, ", ") + ": "
}

// wordings turn the validator's messages, which are for programmers and models, into a person's words.
var wordings = func() (all []wording) {
	for _, pair := range [][2]string{
		{`must be >= (\S+) but found .*`, "must be at least $1"},
		{`must be <= (\S+) but found .*`, "must be at most $1"},
		{`must be > (\S+) but found .*`, "must be more than $1"},
		{`must be < (\S+) but found .*`, "must be less than $1"},
		{`\S+ not multipleOf (\S+)`, "must be a multiple of $1"},
		{`length must be >= 1, .*`, "must not be empty"},
		{`length must be >= (\d+), but got (\d+)`, "must have at least $1 characters, and has $2"},
		{`length must be <= (\d+), but got (\d+)`, "may have at most $1 characters, and has $2"},
		{`minimum (\d+) (?:items required|properties allowed), but found (\d+) .*`, "must have at least $1, and has $2"},
		{`maximum (\d+) (?:items required|properties allowed), but found (\d+) .*`, "may have at most $1, and has $2"},
		{`items at index .* are equal`, "must not have the same item twice"},
		{`does not match pattern '(.*)'`, "must be written in the pattern $1"},
		{`.* is not valid 'email'`, "must be an e-mail address"},
		{`.* is not valid 'date'`, "must be a date, such as 2030-01-31"},
		{`.* is not valid 'date-time'`, "must be a date and time, such as 2030-01-31T09:00:00Z"},
		{`.* is not valid 'uri'`, "must be a whole address, such as https://example.com/page"},
		{`.* is not valid '(.*)'`, "must be a valid $1"},
		{`value (must be .*)`, "$1"},
		{`expected (?:null or )?integer(?: or null)?, .*`, "must be a whole number"},
		{`expected (?:null or )?string(?: or null)?, .*`, "must be a text in double quotes"},
		{`expected (?:null or )?array(?: or null)?, .*`, "must be a list in [ ]"},
		{`expected (?:null or )?object(?: or null)?, .*`, "must be an object in { }"},
		{`expected boolean, .*`, "must be true or false"},
		{`expected null, .*`, "must be null"},
		{`expected (.*), but got .*`, "must be a $1"},
		{`missing properties: (.*)`, "needs $1"},
		{`additionalProperties (.*) not allowed`, "may not have $1"},
		{`property (.*) is required, if (.*) property exists`, "needs $1 together with $2"},
		{`not failed|not allowed|const failed`, "may not have this value"},
	} {
		all = append(all, wording{regexp.MustCompile(`(?s)^(?:` + pair[0] + `)$`), pair[1]})
	}
	return all
}()

type wording struct {
	said  *regexp.Regexp
	plain string
}

// Go prints a limit of a million as 1e+06.
var withExponent = regexp.MustCompile(`-?\d(\.\d+)?e[-+]\d\d$`)

func inPlainWords(message string) string {
	var ways []string
	for way := range strings.SplitSeq(message, "; or ") {
		for _, w := range wordings {
			if w.said.MatchString(way) {
				way = w.said.ReplaceAllString(way, w.plain)
				break
			}
		}
		if way != "must be null" || !strings.Contains(message, "; or ") {
			ways = append(ways, withExponent.ReplaceAllStringFunc(way, inDigits))
		}
	}
	plain := cmp.Or(strings.Join(ways, ", or "), "must be null")
	first, size := utf8.DecodeRuneInString(plain)
	return string(unicode.ToUpper(first)) + plain[size:] + "."
}

func inDigits(number string) string {
	value, _ := strconv.ParseFloat(number, 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
