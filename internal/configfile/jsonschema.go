package configfile

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"strings"
)

type jsonObject = map[string]any

// JSONSchema describes the files that decode into T. It is what is published, and what the console's editor knows.
func JSONSchema[T any]() map[string]any {
	known := definitions{}
	root := known.members(reflect.TypeFor[T]())
	root["properties"].(jsonObject)["$schema"] = jsonObject{"type": "string"}
	root["$schema"], root["$defs"] = "https://json-schema.org/draft/2020-12/schema", jsonObject(known)
	return root
}

// releasedNames keep a definition's name when its type moves, since another schema may refer to it.
var releasedNames = map[string]string{"definition.Agent": "task.Agent"}

// definitions are the schemas of named structs, which may refer to themselves.
type definitions jsonObject

func (d definitions) of(t reflect.Type) jsonObject {
	switch {
	case t == reflect.TypeFor[Duration]():
		return jsonObject{"type": "string", "pattern": `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$|\$\{`}
	case t == reflect.TypeFor[json.Number]():
		return orVariable("number")
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return jsonObject{}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.of(t.Elem())
	case reflect.Interface:
		return jsonObject{}
	case reflect.Slice:
		return jsonObject{"type": "array", "items": d.of(t.Elem())}
	case reflect.Map:
		return jsonObject{"type": "object", "additionalProperties": d.of(t.Elem())}
	case reflect.Struct:
		if key, _, has := Shorthand(t); has {
			return jsonObject{"anyOf": []any{d.members(t)["properties"].(jsonObject)[key], d.reference(t)}}
		}
		return d.reference(t)
	case reflect.String:
		return jsonObject{"type": []string{"string", "number", "boolean"}}
	case reflect.Bool:
		return orVariable("boolean")
	case reflect.Float64:
		return orVariable("number")
	}
	return orVariable("integer")
}

const anyVariable = `\$\{`

func orVariable(kind string) jsonObject {
	return jsonObject{"type": []string{kind, "string"}, "pattern": anyVariable}
}

func (d definitions) reference(t reflect.Type) jsonObject {
	if t.Name() == "" {
		return d.members(t)
	}
	name := path.Base(t.PkgPath()) + "." + t.Name()
	name = cmp.Or(releasedNames[name], name)
	if d[name] == nil {
		d[name] = jsonObject{}
		d[name] = d.members(t)
	}
	return jsonObject{"$ref": "#/$defs/" + name}
}

func (d definitions) members(t reflect.Type) jsonObject {
	properties := jsonObject{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		member := d.of(field.Type)
		if values := field.Tag.Get("enum"); values != "" {
			member = jsonObject{"anyOf": []jsonObject{{"enum": strings.Split(values, ",")}, {"type": "string", "pattern": anyVariable}}}
		}
		if doc := field.Tag.Get("doc"); doc != "" {
			member["description"] = doc
		}
		properties[name] = member
	}
	return jsonObject{"type": "object", "properties": properties, "additionalProperties": false}
}
