package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALargeSchemaJudgesAsASmallOne(t *testing.T) {
	for members, values := range map[string][]string{
		`"a":{"type":"array","items":{"type":"object","properties":{"n":{"type":"integer","maximum":5}},"required":["n"]}}`: {
			`{"a":[{"n":"3"}]}`, `{"a":[{"n":6},{}]}`, `{"a":[{"N":1}]}`},
		`"a":{"$ref":"#/properties/b","minLength":2},"b":{"type":"string","format":"date"}`: {`{"a":"x"}`, `{"a":"2030-01-01"}`},
		`"a":{"items":[{"type":"integer"}],"additionalItems":false}`:                        {`{"a":[1]}`, `{"a":[1,2]}`, `{"a":["x"]}`},
		`"a":{"contains":{"const":1},"unevaluatedItems":false}`:                             {`{"a":[1]}`, `{"a":[1,2]}`},
		`"a":{"allOf":[{"properties":{"n":{}}}],"unevaluatedProperties":false}`:             {`{"a":{"n":1}}`, `{"a":{"m":1}}`},
	} {
		var verdicts [2][]string
		for i, padding := range []int{0, 40_000} {
			compiled, err := Compile(fmt.Appendf(nil, `{"type":"object","$comment":%q,"properties":{%s}}`, strings.Repeat("x", padding), members))
			require.NoError(t, err)
			for _, value := range values {
				checked, err := compiled.CheckWritten([]byte(value))
				verdicts[i] = append(verdicts[i], fmt.Sprint(string(checked), err))
			}
		}
		assert.Equal(t, verdicts[0], verdicts[1], members)
	}
}
