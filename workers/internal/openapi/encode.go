package openapi

import (
	"bytes"
	"fmt"
	"maps"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"
	"unicode"

	"callyard.dev/callyard/internal/jsonx"
)

// encode returns no content type if there is nothing to send.
func (b *body) encode(arguments object) (content []byte, contentType string, err error) {
	if b == nil {
		return nil, "", nil
	}
	value, given := b.value(arguments)
	switch {
	case !given:
		return nil, "", nil
	case b.kind == asJSON:
		return jsonx.Must(value), b.mediaType, nil
	case b.kind == asText:
		return []byte(plain(value)), b.mediaType, nil
	case members(value) == nil:
		return nil, "", fmt.Errorf("/%s: is a form, so it must be an object", b.whole)
	case b.kind == asForm:
		content, err = b.form(members(value))
		return content, b.mediaType, err
	}
	return b.multipart(members(value))
}

func (b *body) value(arguments object) (value any, given bool) {
	if b.whole != "" {
		value, given = arguments[b.whole]
		return value, given
	}
	fields := object{}
	for _, name := range b.fields {
		if field, given := arguments[name]; given {
			fields[name] = field
		}
	}
	return fields, b.always || len(fields) > 0
}

// styleOf gives a field with no declared style OpenAPI's default: a list repeats its name, and an object is JSON.
func (b *body) styleOf(name string, value any) style {
	if declared, ok := b.styles[name]; ok {
		return declared
	}
	return style{kind: "form", explode: true, json: members(value) != nil}
}

// each visits the pairs that the fields of a form are written as.
func (b *body) each(fields object, escape func(string) string, visit func(written pair, isJSON bool) error) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name] == nil {
			continue
		}
		s := b.styleOf(name, fields[name])
		for _, written := range s.pairs(name, fields[name], escape) {
			if other := unescape(written.name); other != name && slices.Contains(b.fields, other) {
				return fmt.Errorf("/%s: cannot hold %q, which is another field", name, other)
			}
			if err := visit(written, s.json); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *body) form(fields object) ([]byte, error) {
	var pairs []pair
	err := b.each(fields, percent, func(written pair, _ bool) error {
		pairs = append(pairs, written)
		return nil
	})
	return []byte(join(pairs, "=", "&")), err
}

func (b *body) multipart(fields object) ([]byte, string, error) {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	err := b.each(fields, verbatim, func(written pair, isJSON bool) error {
		if strings.ContainsFunc(written.name, unicode.IsControl) {
			return fmt.Errorf("%q cannot be the name of a form's field", written.name)
		}
		header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + quoteEscapes.Replace(written.name) + `"`}}
		if isJSON {
			header.Set("Content-Type", "application/json")
		}
		part, err := writer.CreatePart(header)
		if err == nil {
			_, err = part.Write([]byte(written.value))
		}
		return err
	})
	_ = writer.Close() // a buffer takes every write
	return out.Bytes(), writer.FormDataContentType(), err
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
