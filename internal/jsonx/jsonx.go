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
