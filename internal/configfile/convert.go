package configfile

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"callyard.dev/callyard/internal/jsonx"
)

// converter writes a syntax tree as the JSON of a given Go type. The library's
// own decoder stops at the first fault, reads 1e6 as text and 2.5 as 2, and
// refuses a key that overrides a merged one.
type converter struct {
	*File
	expand Expander
	out    []byte
	depth  int
}

var (
	anyType         = reflect.TypeFor[any]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
)

func (c *converter) value(node ast.Node, t reflect.Type) {
	if c.depth++; c.depth > maxDepth || len(c.out) > maxBytes {
		c.tooLarge = true
	}
	defer func() { c.depth-- }()
	if c.tooLarge || len(c.faults) >= maxFaults {
		return
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(jsonUnmarshaler) {
		defer c.checkAs(t, node, len(c.out), len(c.faults))
		t = anyType
	}
	switch node := c.resolve(node).(type) {
	case nil, *ast.NullNode:
		c.out = append(c.out, "null"...)
	case *ast.MappingNode:
		c.object(node, t)
	case *ast.SequenceNode:
		c.array(node, t)
	default:
		text, err := c.scalar(node, t)
		if c.out = append(c.out, text...); err != nil {
			c.fault(node, "%v", err)
		}
	}
}

// checkAs gives a line to the error of a type that decodes itself, from what was written since start.
func (c *converter) checkAs(t reflect.Type, node ast.Node, start, faultsBefore int) {
	if len(c.faults) > faultsBefore || c.tooLarge {
		return
	}
	if err := json.Unmarshal(c.out[start:], reflect.New(t).Interface()); err != nil {
		c.fault(node, "%v", err)
	}
}

func (c *converter) object(node *ast.MappingNode, t reflect.Type) {
	var fields map[string]reflect.Type
	member := anyType
	switch t.Kind() {
	case reflect.Interface:
	case reflect.Map:
		member = t.Elem()
	case reflect.Struct:
		fields = fieldsOf(t)
	default:
		c.fault(node, "expected %s, not keys with values", describe(t))
		return
	}
	c.out = append(c.out, '{')
	empty := len(c.out)
	for _, entry := range c.entries(node, 0) {
		key := keyOf(entry)
		if entry.Key.GetToken().Type == token.StringType && noBreakInLayout.MatchString(key) {
			c.fault(entry.Key, noBreakSpace)
			continue
		}
		if c.depth == 1 && key == "$schema" && fields != nil {
			continue // it is for the author's editor
		}
		if fields != nil {
			if member = fields[key]; member == nil {
				c.fault(entry.Key, "unknown key %q; the keys here are %s", key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
				continue
			}
		}
		c.separate(len(c.out) - empty)
		c.out = append(append(c.out, jsonx.Must(key)...), ':')
		c.value(entry.Value, member)
	}
	c.out = append(c.out, '}')
}

func (c *converter) array(node *ast.SequenceNode, t reflect.Type) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	} else if t.Kind() != reflect.Interface {
		c.fault(node, "expected %s, not a list", describe(t))
		return
	}
	c.out = append(c.out, '[')
	for i, item := range node.Values {
		c.separate(i)
		c.value(item, t)
	}
	c.out = append(c.out, ']')
}

func (c *converter) separate(before int) {
	if before > 0 {
		c.out = append(c.out, ',')
	}
}

func (c *converter) scalar(node ast.Node, t reflect.Type) (json.RawMessage, error) {
	if node.GetToken().Type == token.StringType && strings.HasPrefix(textOf(node), "\u00a0") {
		return nil, errors.New(noBreakSpace)
	}
	text, err := c.expand(textOf(node))
	if err != nil {
		return nil, err
	}
	target := reflect.New(t).Interface()
	if parser, ok := target.(encoding.TextUnmarshaler); ok {
		return jsonx.Must(text), parser.UnmarshalText([]byte(text))
	}
	switch t.Kind() {
	case reflect.String:
		return jsonx.Must(text), nil
	case reflect.Interface:
		return untyped(node, text), nil
	}
	typed := json.RawMessage(strings.ToLower(text))
	if number, isFloat := node.(*ast.FloatNode); isFloat && !math.IsInf(number.Value, 0) {
		typed = jsonx.Must(number.Value) // 2.0 is a whole number
	}
	if json.Unmarshal(typed, target) != nil {
		return nil, fmt.Errorf("expected %s, not %q", describe(t), text)
	}
	return typed, nil
}

// untyped keeps a number's digits as they were written. One with leading zeros, such as a postcode, is text.
func untyped(node ast.Node, text string) json.RawMessage {
	written := node.GetToken()
	if written.Type != token.SingleQuoteType && written.Type != token.DoubleQuoteType && isNumber(written.Value) {
		return json.RawMessage(text)
	}
	switch node := node.(type) {
	case *ast.BoolNode:
		return jsonx.Must(node.Value)
	case *ast.FloatNode:
		if !math.IsInf(node.Value, 0) {
			return jsonx.Must(node.Value)
		}
	}
	return jsonx.Must(text)
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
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
