// Package schema checks tool definitions, and arguments against their JSON Schema.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

const (
	// MaxBytes bounds a schema's text.
	MaxBytes      = 512 << 10
	maxValueDepth = 64
	// A schema takes two or more levels to describe one level of a value.
	maxSchemaDepth = 4 * maxValueDepth
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root   *jsonschema.Schema
	source json.RawMessage
	// derived keeps the other forms that have been made of it.
	derived sync.Map
}

// Source returns the schema in its normal form.
func (s *Schema) Source() json.RawMessage { return s.source }

// IsObject reports whether the schema takes objects only.
func (s *Schema) IsObject() bool { return slices.Equal(s.root.Types, []string{"object"}) }

// Compile prepares a schema. Formats are asserted, and nothing outside the schema is ever loaded.
func Compile(source json.RawMessage) (_ *Schema, err error) {
	if len(source) > MaxBytes {
		return nil, fmt.Errorf("the schema has %d bytes, and the limit is %d", len(source), MaxBytes)
	}
	tree, err := parse(source, maxSchemaDepth)
	if err != nil {
		return nil, err
	}
	defer recoverAs(&err)
	if is[[]any](tree) && isEmpty(tree) {
		tree, source = object{}, json.RawMessage("{}")
	}
	// An unchanged schema keeps the order of its properties.
	if normalize(tree) {
		source = jsonx.Must(tree)
	}
	setPatternsAside(tree)
	normal, compiler := jsonx.Must(tree), jsonschema.NewCompiler()
	compiler.Draft, compiler.AssertFormat = draftFor(normal), true
	compiler.Formats["regex"] = isRegex
	compiler.RegisterExtension(extensionName, nil, asideKeywords{})
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("a schema may not refer to anything outside itself, and this one refers to %s", url)
	}
	const name = "callyard:///schema"
	if err := compiler.AddResource(name, bytes.NewReader(normal)); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(name)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return nil, leaves(invalid).sorted()
	}
	if failed, ok := errors.AsType[*jsonschema.SchemaError](err); ok {
		return nil, failed.Err
	}
	return &Schema{root: root, source: source}, err
}

// changedIn2020 finds the keywords that mean something else in the draft of 2019, or nothing.
var changedIn2020 = regexp.MustCompile(`"(prefixItems|additionalItems|unevaluatedItems|\$dynamicRef|\$dynamicAnchor)":`)

// draftFor avoids the draft of 2020 for a large schema that reads the same without it.
// Under that draft the compiler searches the whole schema for each of its parts.
func draftFor(normal []byte) *jsonschema.Draft {
	const large = 32 << 10
	if len(normal) > large && !changedIn2020.Match(normal) {
		return jsonschema.Draft2019
	}
	return jsonschema.Draft2020
}

// Check validates arguments, and returns the bytes that are to run: the value
// that passed, encoded anew, so that no reader can take it for another.
func (s *Schema) Check(arguments []byte) (json.RawMessage, error) {
	return s.check(parseArguments, arguments, fitter{})
}

// CheckWritten is Check for what a model wrote. Where that fails, it reads a
// quoted value as the value, which loses nothing.
func (s *Schema) CheckWritten(arguments []byte) (json.RawMessage, error) {
	if checked, err := s.Check(arguments); err == nil {
		return checked, nil
	}
	return s.check(parseArguments, arguments, fitter{unquote: true})
}

// CheckValue is Check for a value of any type.
func (s *Schema) CheckValue(text []byte) (json.RawMessage, error) {
	return s.check(parseValue, text, fitter{})
}

func (s *Schema) check(parse func([]byte) (any, error), text []byte, fit fitter) (json.RawMessage, error) {
	value, err := parse(text)
	if err != nil {
		return nil, err
	}
	if value, err = s.validate(value, &fit); err != nil {
		invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
		if !ok {
			return nil, err
		}
		fit.faults = append(fit.faults, leaves(invalid)...)
	}
	if len(fit.faults) > 0 {
		return nil, fit.faults.sorted()
	}
	final, err := jsonx.Marshal(value)
	if len(final) > contracts.MaxArgumentBytes {
		return nil, fault("", "%d bytes, and the limit is %d", len(final), contracts.MaxArgumentBytes)
	}
	return final, err
}

// validate fits a value to the schema, and has the validator judge what comes of that.
func (s *Schema) validate(value any, fit *fitter) (fitted any, err error) {
	defer recoverAs(&err)
	fitted = fit.value(value, []*jsonschema.Schema{s.root}, "")
	if fit.exceeded() || !isAffordable(s.root, fitted) {
		return nil, errTooCostly
	}
	return fitted, s.root.Validate(fitted)
}

// CheckObject holds an object that has no schema to the limits of arguments.
func CheckObject(text []byte) error {
	_, err := parseArguments(text)
	return err
}

// recoverAs turns a panic of the validator, which odd schemas can cause, into an error.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the schema cannot be used: %v", cause)
	}
}
