package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compiled(t *testing.T, source string) *Schema {
	s, err := Compile([]byte(source))
	require.NoError(t, err)
	return s
}

func TestReducedDialects(t *testing.T) {
	tree := compiled(t, `{"$ref":"#/$defs/n","$defs":{"n":{"type":"object","required":["v"],"properties":{
		"v":{"type":["integer","null"],"minimum":1},"kids":{"type":"array","items":{"$ref":"#/$defs/n"}}}}}}`)
	plain := string(tree.In(Plain))
	assert.NotContains(t, plain, "$ref")
	assert.Contains(t, plain, `"v":{"description":"(minimum: 1)","type":"integer"}`)

	either := compiled(t, `{"oneOf":[{"properties":{"a":{"type":"array"}},"required":["a"]},{"properties":{"b":{"type":"string"}}}]}`)
	assert.JSONEq(t, `{"type":"object","properties":{"a":{"type":"array","items":{}},"b":{"type":"string"}}}`, string(either.In(Full)))
}

func TestOrderedIsPlainAsPeopleWriteIt(t *testing.T) {
	s := compiled(t, `{"type":"dict","required":["to","from"],"properties":{"from":{"description":"Where.","type":"str","enum":["b","a"]},
		"via":{"type":"array","items":{"properties":{"b":{},"type":{}},"required":["type"]}},"to":{"oneOf":[{"minimum":1,"type":"int"},{"type":"str"}]},"at":true}}`)
	assert.Equal(t, `{"type":"object","properties":{"to":{"anyOf":[{"type":"integer","description":"(minimum: 1)"},{"type":"string"}]},`+
		`"from":{"type":"string","enum":["b","a"],"description":"Where."},"at":{},`+
		`"via":{"type":"array","items":{"type":"object","properties":{"type":{},"b":{}},"required":["type"]}}},"required":["to","from"]}`, string(s.In(Ordered)))
	assert.JSONEq(t, string(s.In(Plain)), string(s.In(Ordered)))

	all := s.WithAllRequired()
	assert.Contains(t, string(all.In(Ordered)), `"required":["type","b"]}}},"required":["to","from","at","via"]}`)
	_, err := all.Check([]byte(`{"to":1,"from":"a"}`))
	assert.NoError(t, err)
}

func TestStrictOnlyWithoutLoss(t *testing.T) {
	assert.JSONEq(t, `{"type":"object","properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["a"],"additionalProperties":false}`,
		string(compiled(t, `{"type":"object","properties":{"a":{"type":"string","default":"x"}}}`).In(Strict)))
	for _, property := range []string{`{"type":"object"}`, `{"type":["string","null"]}`, `{}`, `{"type":"string","not":{"const":"x"}}`} {
		assert.Nil(t, compiled(t, `{"type":"object","properties":{"a":`+property+`}}`).In(Strict), property)
	}
}

func TestWhatAModelWroteIsMendedOnlyWithoutLoss(t *testing.T) {
	s := compiled(t, `{"type":"object","properties":{"i":{"type":"integer"},"n":{"type":"number"},"b":{"type":"boolean"},
		"s":{"type":"string"},"l":{"type":"array","items":{"type":"integer"}}}}`)
	mended, err := s.CheckWritten([]byte(`{"i":"90071992547409931","n":"1.5","b":"true","s":"7","l":"[\"1\"]"}`))
	require.NoError(t, err)
	assert.Equal(t, `{"b":true,"i":90071992547409931,"l":[1],"n":1.5,"s":"7"}`, string(mended))
	for _, written := range []string{`{"i":"007"}`, `{"i":"1.000"}`, `{"i":"7.5"}`, `{"i":"1e3"}`, `{"n":"1,5"}`, `{"b":"yes"}`, `{"s":7}`, `{"s":null}`} {
		_, err := s.CheckWritten([]byte(written))
		assert.Error(t, err, written)
	}
}
