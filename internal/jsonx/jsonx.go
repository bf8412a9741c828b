// Package jsonx is encoding/json with the settings that keep data exact.
package jsonx

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal without the escaping of <, > and &, which would
// change the bytes of validated arguments each time that they are passed on.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// Must is Marshal for a value that cannot fail to encode.
func Must(v any) json.RawMessage {
	text, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

// InOrder writes the named members of an object, in that order.
func InOrder(members map[string]any, names []string) json.RawMessage {
	written := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			written = append(written, ',')
		}
		written = append(append(append(written, Must(name)...), ':'), Must(members[name])...)
	}
	return append(written, '}')
}

// Unmarshal is json.Unmarshal that decodes a number in an interface as json.Number.
func Unmarshal(text []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(v)
}

// FromOutput turns what a tool printed into a value: itself if it is JSON, else a string.
func FromOutput(output []byte) json.RawMessage {
	output = bytes.ToValidUTF8(output, []byte("\uFFFD"))
	var compact bytes.Buffer
	if json.Compact(&compact, output) != nil {
		return Must(string(output))
	}
	return compact.Bytes()
}

// Canonical is Must with the keys of every object sorted, so that equal values have equal bytes.
func Canonical(v any) json.RawMessage {
	var generic any
	if err := Unmarshal(Must(v), &generic); err != nil {
		panic(err)
	}
	return Must(generic)
}

// MaxDepth leaves a value room to be nested in others: encoding/json writes any depth, but reads only 10,000 levels.
const MaxDepth = 512

// Shallow returns the value, or a string that holds its text if it nests deeper than [MaxDepth].
func Shallow(value json.RawMessage) json.RawMessage {
	if NestsDeeper(value, MaxDepth) {
		return Must(string(value))
	}
	return value
}

// NestsDeeper reports whether JSON text has more levels than the limit. It reads no further than that.
func NestsDeeper(value []byte, limit int) bool {
	depth, inString := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > limit {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}
