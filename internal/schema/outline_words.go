package schema

import (
	"fmt"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

func typesOf(node object) (types []string) {
	for _, name := range list(node["type"]) {
		types = append(types, fmt.Sprint(name))
	}
	switch {
	case types != nil:
	case node["properties"] != nil:
		return []string{"object"}
	case node["enum"] != nil || node["const"] != nil:
		return []string{"choice"}
	}
	return types
}

// itemOf returns the schema that all items of a list or a map have, if the type is one of those.
func itemOf(node object, typeName string) (item object, container string) {
	switch {
	case typeName == "array":
		return asObject(node["items"]), "array"
	case typeName == "object" && node["properties"] == nil:
		return asObject(node["additionalProperties"]), "map"
	}
	return nil, ""
}

var ruleWordings = [][2]string{
	{"const", "always %s"}, {"enum", "one of %s"}, {"format", "format %s"}, {"pattern", "matches %s"},
	{"minimum", "at least %s"}, {"exclusiveMinimum", "more than %s"}, {"maximum", "at most %s"}, {"exclusiveMaximum", "less than %s"},
	{"multipleOf", "a multiple of %s"}, {"minLength", "length at least %s"}, {"maxLength", "length at most %s"},
	{"minItems", "%s or more items"}, {"maxItems", "%s or fewer items"}, {"default", "default %s"},
}

func rulesOf(node object) (rules []string) {
	for _, wording := range ruleWordings {
		if value := node[wording[0]]; value != nil {
			rules = append(rules, fmt.Sprintf(wording[1], text.Clip(ruleValue(wording[0], value), maxOutlineText)))
		}
	}
	if node["uniqueItems"] == true {
		rules = append(rules, "no item twice")
	}
	if node["deprecated"] == true {
		rules = append(rules, "deprecated")
	}
	return rules
}

func ruleValue(keyword string, value any) string {
	switch keyword {
	case "format", "pattern":
		return fmt.Sprint(value)
	case "enum":
		var choices []string
		for _, choice := range list(value) {
			choices = append(choices, string(jsonx.Must(choice)))
		}
		return strings.Join(choices, ", ")
	}
	return string(jsonx.Must(value))
}
