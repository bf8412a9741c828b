package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts"
)

// The validator computes with exact fractions, so a number such as 1e1000001
// would exhaust it. These bounds admit every float64.
const (
	maxNumberLength = 400
	maxExponent     = 400
)

// maxPathBytes bounds the keys that lead to a value, which the validator copies for every item below them.
const maxPathBytes = 2048

// parse reads one JSON value. It refuses what two readers could understand
// differently, and what is too large to validate quickly.
func parse(text []byte, maxDepth int) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	value, err := parser{decoder, maxDepth}.value("", 0)
	if err == nil {
		if _, trailing := decoder.Token(); !errors.Is(trailing, io.EOF) {
			err = errors.New("more text follows the value")
		}
	}
	var faults Faults
	switch {
	case err == nil || errors.As(err, &faults):
		return value, err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fault("", "not valid JSON: it ends too early")
	default:
		return nil, fault("", "not valid JSON: %v", err)
	}
}

func parseValue(text []byte) (any, error) {
	if len(text) > contracts.MaxArgumentBytes {
		return nil, fault("", "%d bytes, and the limit is %d", len(text), contracts.MaxArgumentBytes)
	}
	return parse(text, maxValueDepth)
}

func parseArguments(text []byte) (any, error) {
	if len(text) <= contracts.MaxArgumentBytes && len(bytes.TrimSpace(text)) == 0 {
		return map[string]any{}, nil
	}
	value, err := parseValue(text)
	if _, isObject := value.(map[string]any); err == nil && !isObject {
		return nil, fault("", "must be a JSON object")
	}
	return value, err
}

type parser struct {
	*json.Decoder
	maxDepth int
}

func (p parser) value(path string, depth int) (any, error) {
	if len(path) > maxPathBytes {
		return nil, fault("", "the keys that lead to a value may have %d bytes together", maxPathBytes)
	}
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Number:
		return token, checkNumber(path, token)
	case json.Delim:
		if depth >= p.maxDepth {
			return nil, fault("", "nested deeper than the limit of %d levels", p.maxDepth)
		}
		if token == '[' {
			return p.array(path, depth+1)
		}
		return p.object(path, depth+1)
	}
	return token, nil
}

func (p parser) array(path string, depth int) (any, error) {
	items := []any{}
	for p.More() {
		item, err := p.value(child(path, strconv.Itoa(len(items))), depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := p.Token()
	return items, err
}

func (p parser) object(path string, depth int) (any, error) {
	members := map[string]any{}
	for p.More() {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		key := fmt.Sprint(token)
		if _, seen := members[key]; seen {
			return nil, fault(child(path, key), "given twice")
		}
		if members[key], err = p.value(child(path, key), depth); err != nil {
			return nil, err
		}
	}
	_, err := p.Token()
	return members, err
}

func checkNumber(path string, number json.Number) error {
	_, exponent, scaled := strings.Cut(strings.ToLower(number.String()), "e")
	power, err := strconv.Atoi(exponent)
	if len(number) > maxNumberLength || scaled && (err != nil || power > maxExponent || power < -maxExponent) {
		return fault(path, "a number may have %d characters and an exponent up to %d", maxNumberLength, maxExponent)
	}
	return nil
}
