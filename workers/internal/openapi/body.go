package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// bodyKind is a way to encode a body. The lower, the better it serves.
type bodyKind int

const (
	asJSON bodyKind = iota
	asForm
	asMultipart
	asText
)

const formType = "application/x-www-form-urlencoded"

// body says how arguments become a request's body.
type body struct {
	kind      bodyKind
	mediaType string
	// Either one argument is the whole body, or each of fields is a property of it.
	whole  string
	fields []string
	// always is whether it is sent even with no field.
	always bool
	styles map[string]style
}

func kindOf(mediaType string) bodyKind {
	bare, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	switch bare = strings.TrimSpace(bare); {
	case strings.HasSuffix(bare, "/json"), strings.HasSuffix(bare, "+json"), bare == "*/*", bare == "application/*":
		return asJSON
	case bare == formType:
		return asForm
	case bare == "multipart/form-data":
		return asMultipart
	}
	return asText
}

func best(mediaTypes []string) (string, bodyKind) {
	if len(mediaTypes) == 0 || slices.Contains(mediaTypes, "application/json") {
		return "application/json", asJSON
	}
	chosen := slices.MinFunc(mediaTypes, func(a, b string) int { return cmp.Or(cmp.Compare(kindOf(a), kindOf(b)), cmp.Compare(a, b)) })
	return chosen, kindOf(chosen)
}

// body adds the body's arguments to the parameters'. It returns nil if there is no body.
func (o Operation) body(parameters []object, arguments map[string]argument) (*body, error) {
	declared, err := o.doc.resolve(o.node["requestBody"])
	if err != nil {
		return nil, err
	}
	if declared == nil {
		declared = o.swaggerBody(parameters)
	}
	content := members(declared["content"])
	if len(content) == 0 {
		return nil, nil
	}
	required := isTrue(declared["required"])
	b := &body{always: required || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, o.method)}
	b.mediaType, b.kind = best(slices.Collect(maps.Keys(content)))
	media := members(content[b.mediaType])
	if strings.Contains(b.mediaType, "*") {
		b.mediaType = map[bodyKind]string{asJSON: "application/json", asText: "text/plain"}[b.kind]
	}
	if err := b.readStyles(o.doc, members(media["encoding"])); err != nil {
		return nil, err
	}
	schema, err := b.sendable(o.doc, media["schema"])
	if err != nil {
		return nil, err
	}
	fields, flat := o.doc.fields(schema)
	if flat && !slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(name string) bool { return taken(arguments, name) }) {
		b.fields = slices.Sorted(maps.Keys(fields))
		maps.Copy(arguments, fields)
		return b, nil
	}
	b.whole = freeName(arguments, "body", "request")
	arguments[b.whole] = argument{schema, text(declared["description"]), required}
	return b, nil
}

func (b *body) readStyles(d *document, encodings object) (err error) {
	b.styles = map[string]style{}
	for name, entry := range encodings {
		encoding := members(entry)
		if encoding["style"] != nil || encoding["explode"] != nil || encoding["collectionFormat"] != nil {
			if b.styles[name], err = d.styleOf(encoding, "form"); err != nil {
				return err
			}
		} else if kindOf(text(encoding["contentType"])) == asJSON {
			b.styles[name] = style{json: true}
		}
	}
	return nil
}

// sendable returns the part of a body's schema that a model can write, which files are not.
func (b *body) sendable(d *document, schema any) (any, error) {
	resolved, err := d.resolve(schema)
	switch {
	case err != nil:
		return nil, err
	case d.isFile(schema) && !strings.HasPrefix(b.mediaType, "text/"), b.mediaType == "application/octet-stream":
		return nil, errors.New("its body is a file")
	case b.kind == asText && resolved["type"] == "string":
		return schema, nil
	case b.kind == asText && len(resolved) == 0:
		return object{"type": "string"}, nil
	case b.kind == asText:
		return nil, fmt.Errorf("its body is %s, and only JSON, forms and plain strings can be sent", b.mediaType)
	case b.kind != asMultipart:
		return schema, nil
	}
	fields, flat := d.fields(schema)
	if !flat {
		return schema, nil
	}
	properties, required := object{}, []any{}
	for name, field := range fields {
		switch file := d.isFile(field.schema); {
		case file && (field.required || len(fields) == 1):
			return nil, fmt.Errorf("its body needs the file %q", name)
		case field.required:
			required = append(required, name)
			fallthrough
		case !file:
			properties[name] = field.schema
		}
	}
	if len(properties) == 0 {
		return nil, errors.New("its body has only files")
	}
	slices.SortFunc(required, func(a, b any) int { return cmp.Compare(text(a), text(b)) })
	return object{"type": "object", "properties": properties, "required": required}, nil
}

func (d *document) isFile(schema any) bool {
	node, _ := d.resolve(schema)
	if node["type"] == "array" {
		node, _ = d.resolve(node["items"])
	}
	return node["type"] == "file" || node["format"] == "binary" || node["contentEncoding"] == "binary" ||
		node["contentMediaType"] == "application/octet-stream" && node["contentEncoding"] == nil
}

// swaggerBody writes Swagger's body or formData parameters as a requestBody.
func (o Operation) swaggerBody(parameters []object) object {
	consumes := o.mediaTypes("consumes")
	properties, encodings, required := object{}, object{}, []any{}
	mediaType := formType
	if slices.Contains(consumes, "multipart/form-data") && !slices.Contains(consumes, formType) {
		mediaType = "multipart/form-data"
	}
	for _, node := range parameters {
		switch at := placeOf(node); at.in {
		case "body":
			mediaType, _ = best(consumes)
			return object{"required": node["required"], "description": node["description"], "content": object{mediaType: node}}
		case "formData":
			properties[at.name] = ownSchema(node)
			encodings[at.name] = object{"collectionFormat": cmp.Or(text(node["collectionFormat"]), "csv")}
			if isTrue(node["required"]) {
				required = append(required, at.name)
			}
			if node["type"] == "file" {
				mediaType = "multipart/form-data"
			}
		}
	}
	if len(properties) == 0 {
		return nil
	}
	schema := object{"type": "object", "properties": properties, "required": required}
	return object{"required": len(required) > 0, "content": object{mediaType: object{"schema": schema, "encoding": encodings}}}
}
