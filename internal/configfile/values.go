package configfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time with its unit, such as 30s or 24h.
type Duration time.Duration

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration such as 500ms, 30s, 15m or 24h%s", text, asDuration(string(text)))
	}
	*d = Duration(parsed)
	return nil
}

var spelledDuration = regexp.MustCompile(`^(\d{1,6}) ?(|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$`)

// asDuration says how to write a length of time that is spelled another way.
func asDuration(written string) string {
	parts := spelledDuration.FindStringSubmatch(strings.ToLower(written))
	if parts == nil {
		return ""
	}
	count, _ := strconv.Atoi(parts[1])
	switch unit := parts[2]; {
	case unit == "":
		return fmt.Sprintf("; for seconds, write %ds", count)
	case unit[0] == 'd':
		return fmt.Sprintf("; write %dh", count*24)
	case unit[0] == 'w':
		return fmt.Sprintf("; write %dh", count*24*7)
	default:
		return fmt.Sprintf("; write %d%c", count, unit[0])
	}
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Shorthand returns the field of a struct that has the tag shorthand. Its value may be written in place of the whole.
func Shorthand(t reflect.Type) (key string, field reflect.StructField, has bool) {
	if t.Kind() != reflect.Struct {
		return "", field, false
	}
	for field := range t.Fields() {
		if field.Tag.Get("shorthand") != "" {
			key, _, _ = strings.Cut(field.Tag.Get("json"), ",")
			return key, field, true
		}
	}
	return "", field, false
}

var variable = regexp.MustCompile(`\$?\$\{[A-Za-z_][A-Za-z0-9_]*(:-[^}]*)?\}`)

// Expander fills in the variables of one value. It runs after parsing, so a variable cannot change the file's structure.
type Expander func(text string) (string, error)

// Verbatim is the Expander for text in which ${NAME} means nothing.
func Verbatim(text string) (string, error) { return text, nil }

// From returns an Expander that takes its variables from lookUp.
func From(lookUp func(name string) (value string, set bool)) Expander {
	return func(text string) (expanded string, err error) {
		room := maxBytes
		expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
			if strings.HasPrefix(reference, "$$") {
				return reference[1:]
			}
			name, fallback, hasFallback := strings.Cut(reference[len("${"):len(reference)-1], ":-")
			value, set := lookUp(name)
			if !set && !hasFallback {
				err = fmt.Errorf("the environment variable %s is not set; set it, or write $%s for that text", name, reference)
			}
			if room -= len(value); room < 0 {
				err = fmt.Errorf("the variables fill in more than the limit of %d MiB", maxBytes>>20)
				return ""
			}
			return cmp.Or(value, fallback)
		})
		return expanded, err
	}
}

// Text that is copied from a web page has these where YAML needs a space, and nobody can see them.
var noBreakInLayout = regexp.MustCompile(`(?m)^[ -]*([\w-]+:)?\x{A0}`)

const noBreakSpace = "this line has a no-break space (U+00A0); replace it with a plain one"

func isNumber(text string) bool {
	return text != "" && strings.ContainsRune("-0123456789", rune(text[0])) && json.Valid([]byte(text))
}
