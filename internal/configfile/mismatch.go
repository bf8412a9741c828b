package configfile

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"callyard.dev/callyard/internal/text"
)

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// fieldsOf returns the keys of a struct, and none for any other type.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t = pointee(t); t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

// describe names a Go type in the words of a file's author.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "keys with values"
	case reflect.Float64:
		return "a number"
	}
	if t == reflect.TypeFor[Duration]() {
		return "a duration"
	}
	return "a whole number"
}

func (c *converter) unknownKey(entry *ast.MappingValueNode, fields map[string]reflect.Type) {
	key, place, known := text.Clip(keyOf(entry), maxQuoteBytes), "", slices.Sorted(maps.Keys(fields))
	if len(c.path) > 0 {
		place = " in " + c.path.String()
	}
	if c.partial && len(c.path) == 0 && text.Closest(key, known) == "" {
		return
	}
	advice := "the keys here are " + strings.Join(known, ", ")
	inside := slices.IndexFunc(known, func(other string) bool { return fieldsOf(fields[other])[key] != nil })
	outside := slices.ContainsFunc(c.types, func(parent reflect.Type) bool { return fieldsOf(parent)[key] != nil })
	switch similar := text.Closest(key, known); {
	case isSlashComment(entry):
		advice = slashComment
	case isLoneKey(entry) && strings.Contains(key, " "):
		advice = cutAtComma
	case inside >= 0:
		advice = "if it belongs under " + known[inside] + ", indent it there; " + advice
	case similar != "":
		advice = "did you mean " + similar + "? T" + advice[1:]
	case outside:
		advice = "it may be indented too far; " + advice
	}
	c.note(&c.faults, entry.Key, nil, "unknown key %q%s; %s", key, place, advice)
}

func unexpectedKeys(node *ast.MappingNode, t reflect.Type) string {
	message := fmt.Sprintf("expected %s, not keys with values", describe(t))
	switch {
	case t.Kind() == reflect.Slice && node.IsFlowStyle:
		return message + "; put the items between [ and ]"
	case t.Kind() == reflect.Slice:
		return message + `; start each item with "- "`
	case t.Kind() == reflect.String && node.IsFlowStyle:
		return message + "; put quotes around text that starts with {"
	case t.Kind() == reflect.String:
		return message + `; put quotes around text that has a colon in it, or start text of several lines with |`
	}
	return message
}

func unexpectedList(node *ast.SequenceNode, t reflect.Type) string {
	message := fmt.Sprintf("expected %s, not a list", describe(t))
	switch {
	case t.Kind() == reflect.Map:
		return message + `; write each as "name: value", with no "- " before it`
	case t.Kind() == reflect.String && node.IsFlowStyle:
		return message + "; give one value, and put quotes around it if it starts with ["
	case t.Kind() == reflect.String:
		return message + "; give one value, or start text of several lines with |"
	case node.IsFlowStyle:
		return message + "; remove the [ and ]"
	}
	return message + `; remove the "- "`
}

var (
	keyWithoutSpace = regexp.MustCompile(`^([A-Za-z_][\w-]*)(:|\s*=\s*)([^\s/=].*)`)
	startsAsNumber  = regexp.MustCompile(`^\+?\d`)
)

func unexpectedText(written string, t reflect.Type) string {
	written = text.Clip(written, maxQuoteBytes)
	message := fmt.Sprintf("expected %s, not %q", describe(t), written)
	switch kind, pair := t.Kind(), keyWithoutSpace.FindStringSubmatch(written); {
	case kind == reflect.Slice && strings.HasPrefix(written, "-"):
		return message + "; put a space after each -"
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		return message + "; write " + asList(written)
	case kind == reflect.Slice:
		return message + `; put each item on a line that starts with "- "`
	case (kind == reflect.Struct || kind == reflect.Map) && pair != nil:
		return message + fmt.Sprintf("; write %s: %s, with a space after the colon", pair[1], pair[3])
	case kind == reflect.Struct:
		return message + "; the keys here are " + strings.Join(slices.Sorted(maps.Keys(fieldsOf(t))), ", ")
	case kind == reflect.Map:
		return message + "; write {name: value}"
	case kind == reflect.Float64 && startsAsNumber.MatchString(written):
		return message + "; write it like 1200.5, with no unit or separators"
	case kind != reflect.Bool && startsAsNumber.MatchString(written):
		return message + "; write it like 1200, with no unit or separators"
	}
	return message
}

// asList writes words with commas between them as a list. In other text it is not known where an item ends.
func asList(written string) string {
	items := strings.Split(written, ",")
	for i, item := range items {
		if items[i] = strings.TrimSpace(item); strings.Contains(items[i], " ") {
			return `its items between [ and ], as in ["first item", "second"]`
		} else if !word.MatchString(items[i]) {
			items[i] = fmt.Sprintf("%q", items[i])
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}
