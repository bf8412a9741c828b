package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func outlineLines(parameters []Parameter, margin string) (lines []string) {
	for _, p := range parameters {
		line := margin + p.Name + map[bool]string{true: "*"}[p.Required] + ": " + strings.Join(append([]string{p.Type}, p.Rules...), "; ")
		lines = append(append(lines, strings.TrimRight(line+" "+p.Description, " ")), outlineLines(p.Members, margin+"  ")...)
	}
	return lines
}

func TestAnOutlineReadsNestedSchemas(t *testing.T) {
	outline := Outline([]byte(`{"type":"object","required":["lines"],"properties":{
		"lines":{"type":"array","minItems":1,"items":{"$ref":"#/$defs/line"}},
		"gift":{"anyOf":[{"$ref":"#/$defs/line"},{"type":"null"}],"description":"Free."},
		"pay":{"oneOf":[{"properties":{"iban":{"type":"string"}}},{"const":"cash"}]},
		"id":{"anyOf":[{"type":"string"},{"type":"integer"}]},
		"labels":{"type":"object","additionalProperties":{"type":"string","maxLength":9}},
		"speed":{"allOf":[{"type":"string"},{"enum":["slow","fast"]}],"default":"slow"},
		"then":{"$ref":"#"}, "what":true
	},"$defs":{"line":{"type":"object","required":["sku"],"properties":{
		"sku":{"type":"string","description":"The article."},"count":{"type":"integer","maximum":9007199254740993},"of":{"$ref":"#/$defs/line"}}}}}`))
	assert.Equal(t, strings.Split(`lines*: array of object; 1 or more items
  sku*: string The article.
  count: integer; at most 9007199254740993
  of: object; nested like the part that holds it
gift: object or null Free.
  sku*: string The article.
  count: integer; at most 9007199254740993
  of: object; nested like the part that holds it
id: string or integer
labels: map of string; each length at most 9
pay: object or choice
  option 1: object
    iban: string
  option 2: choice; always "cash"
speed: string; one of "slow", "fast"; default "slow"
then: object; nested like the part that holds it
what: any`, "\n"), outlineLines(outline.Members, ""))
	assert.Empty(t, Outline(nil).Members)
}

func TestAnOutlineOfReferencesThatMultiplyIsBounded(t *testing.T) {
	var defs []string
	for i := range 40 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"a":%[2]s,"b":%[2]s,"c":%[2]s}}`, i, fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
	}
	lines := outlineLines(Outline([]byte(`{"$ref":"#/$defs/d0","$defs":{`+strings.Join(defs, ",")+`}}`)).Members, "")
	assert.Less(t, len(lines), 2*maxOutlineParts)
	assert.Equal(t, "…: see the schema", lines[len(lines)-1])
}
